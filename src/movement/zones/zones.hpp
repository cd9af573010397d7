#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.hpp"
#include "geometry/indexes/zone_index.hpp"
#include "io/read/features/layer.hpp"

namespace geoshard {

/// As ZoneIndex::first_covering, for zones in degrees: 180 and -180 are the same meridian.
std::optional<std::size_t> first_covering_on_globe(const ZoneIndex& zones, Point point);

/// The named shapes of a layer, in its coordinate system. Rows of one name are one zone, numbered
/// in order of first mention; a point in several rows belongs to the first. One thread at a time.
class Zones {
 public:
  /// A point in no zone belongs to the nearest within the margin, which needs degrees.
  Zones(Layer layer, FunctionRef<std::string_view(const Layer::Row&)> name_of, double margin_m = 0);

  const Layer& layer() const { return layer_; }
  std::size_t size() const { return zones_.size(); }
  std::size_t zone_of_row(std::size_t row) const { return zone_of_row_[row]; }
  std::string_view name(std::size_t zone) const { return zones_[zone].name; }

  std::optional<std::size_t> find(Point point) const {
    std::optional<std::size_t> row =
        in_degrees_ ? first_covering_on_globe(index_, point) : index_.first_covering(point);
    if (!row && margin_m_ > 0) row = nearest_row(point);
    return row ? std::optional(zone_of_row_[*row]) : std::nullopt;
  }

  /// In degrees, see `box_on_globe`.
  Box bounds(std::size_t zone) const { return measures_of(zone).box; }

  /// The centroid of the largest outline, which islands and the antimeridian do not pull away.
  /// Without an outline, the middle of its box.
  Point centre(std::size_t zone) const { return measures_of(zone).centre; }

  /// The union of its rows.
  GeometryView shape(std::size_t zone) const;

 private:
  struct Measures {
    Box box;
    Point centre;
  };

  struct Zone {
    std::string name;
    std::vector<GeometryView> members;

    // Worked out when first asked for.
    mutable std::optional<Measures> measures;
    mutable std::optional<GeometryView> whole;
    mutable GeometryBuilder builder;
  };

  const Measures& measures_of(std::size_t zone) const;
  std::optional<std::size_t> nearest_row(Point point) const;

  Layer layer_;
  bool in_degrees_;
  double margin_m_;
  ZoneIndex index_;
  std::vector<Zone> zones_;
  std::vector<std::size_t> zone_of_row_;
};

/// Collective. A layer in WGS84 or, with `keeps_datum`, as it is if that is in degrees. Throws if
/// it has no geometry.
Layer read_in_degrees(Job& job, Input input, FeatureRequest request, bool keeps_datum);

/// The union of shapes that are each valid.
GeometryView united(std::span<const GeometryView> members, GeometryBuilder& builder);

/// A file of zones, as a command's flags give it.
struct ZoneRequest {
  std::string role = "zones";  ///< The flag of the file.
  std::string name_column;     ///< By default they go by their ids.
  double margin_m = 0;
  bool keeps_datum = false;
};

/// Collective. In degrees as above. Throws for a row that is no polygon, unless there is a margin.
SpreadLayer read_zone_rows(Job& job, const InputOptions& input, const ZoneRequest& request);

std::string_view zone_name(const Layer::Row& row);

/// Collective. Those rows, on every rank.
Zones read_zones(Job& job, const InputOptions& input, const ZoneRequest& request);

/// Throws a UsageError for a margin out of range, and for flags of a file that is not given.
void check_zone_options(const std::string& flag, const InputOptions& input, double margin_m = 0);

}  // namespace geoshard
