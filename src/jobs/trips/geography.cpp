#include "jobs/trips/geography.hpp"

#include <utility>

#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/crs.hpp"
#include "io/read/features/layer.hpp"
#include "jobs/trips/grid.hpp"
#include "movement/zones/zone_sample.hpp"

namespace geoshard::trips {
namespace {

constexpr double default_cell_m = 500;

/// A zone's number is its place's.
class ZonePlaces : public Regions {
 public:
  explicit ZonePlaces(Zones zones) : zones_(std::move(zones)) {}

  std::optional<Place> find(Point point) const override {
    const std::optional<std::size_t> zone = zones_.find(point);
    return zone ? std::optional(Place{*zone}) : std::nullopt;
  }

  Box bounds(Place place) const override { return zones_.bounds(place.number); }
  Point centre(Place place) const override { return zones_.centre(place.number); }
  Column::Type name_type() const override { return Column::Type::text; }
  Value name(Place place) const override { return zones_.name(place.number); }

  GeometryView shape(Place place, GeometryBuilder& /*builder*/) const override {
    return zones_.shape(place.number);
  }

 private:
  Zones zones_;
};

}  // namespace

Geography read_geography(Job& job, const TripsOptions& options, bool with_zones) {
  Geography geography{.crs = wgs84};
  const double cell_m = options.cell_m.value_or(default_cell_m);
  if (options.area.paths.empty()) {
    geography.grid = std::make_unique<WorldGrid>(cell_m);
  } else {
    const Layer area = read_in_degrees(job, Input(job, options.area, "area"), {}, true);
    if (area.rows.size() > 1) {
      job.warn("only the first feature of --area counts; to count by all of them, use --zones");
    }
    geography.grid = std::make_unique<AreaGrid>(box_on_globe(area.rows.front().geometry()), cell_m);
    // Other positions are in WGS84, whatever datum the grid over them was drawn in.
    if (options.positions.layout == "esri") geography.crs = area.crs;
  }
  if (with_zones && !options.zones.paths.empty()) {
    // The Esri layout states no datum, so its zones are taken to be in the same one.
    const bool keeps_datum = options.positions.layout == "esri";
    Zones zones = read_zones(job, options.zones,
                             {.name_column = options.zone_column,
                              .margin_m = options.zone_margin_m,
                              .keeps_datum = keeps_datum});
    sample_zones(job, zones);
    geography.zones = std::make_unique<ZonePlaces>(std::move(zones));
  }
  return geography;
}

}  // namespace geoshard::trips
