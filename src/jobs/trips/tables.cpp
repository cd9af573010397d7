#include "jobs/trips/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/sort_key.hpp"
#include "geometry/globe/geodesic.hpp"
#include "io/write/row_table.hpp"
#include "movement/run_rule.hpp"

namespace geoshard::trips {
namespace {

using Type = Column::Type;

/// What the three tables share.
template <class Row>
class OwnTable : public Table<Row> {
 public:
  OwnTable(Job& job, const std::string& path, const TableLayout& layout,
           Audience audience = Audience::both)
      : table_(job, path, layout, audience) {}

  void finish() override { table_.finish(); }

 protected:
  void append(std::initializer_list<Value> values) { table_.append(values); }

  RowTable table_;
  SortKey key_;
};

class TripTable : public OwnTable<TripRow> {
 public:
  TripTable(Job& job, const TripsOptions& options, const CarriedColumns& carried,
            CarriedColumns::Selection kept, const Geography& geography, Audience audience)
      : OwnTable(job, options.output, {"trips", columns(options, carried, kept), geography.crs},
                 audience),
        options_(options),
        zones_(geography.zones.get()),
        carried_(carried),
        kept_(std::move(kept)) {}

  void add(const TripRow& row) override {
    const Trip& trip = row.trip;
    const std::array ends = {trip.start.place, trip.end.place};
    append({trip.id, trip.start.time_us, ends[0].x, ends[0].y, trip.end.time_us, ends[1].x,
            ends[1].y, count_value(trip.fixes), to_s(trip.duration_us()), row.distance_m,
            count_value(row.cells.origin.number), count_value(row.cells.destination.number)});
    if (zones_ != nullptr) append({zone_at(ends[0]), zone_at(ends[1])});
    if (options_.paths) append({trip.length_m, trip.reach_m});
    if (options_.causes) append({name_of(trip.started_by), name_of(trip.ended_by)});
    carried_.append_values(table_.row(), trip.start_text, kept_);
    table_.end_row(
        key_.clear().text(trip.id).integer(trip.start.time_us), [&](GeometryBuilder& builder) {
          return line_through(options_.paths ? trip.path : std::span<const Point>(ends), builder);
        });
  }

 private:
  static std::vector<Column> columns(const TripsOptions& options, const CarriedColumns& carried,
                                     const CarriedColumns::Selection& kept) {
    std::vector<Column> all = {{"id", Type::text},
                               {"start_time", Type::time},
                               {"start_lon", Type::real},
                               {"start_lat", Type::real},
                               {"end_time", Type::time},
                               {"end_lon", Type::real},
                               {"end_lat", Type::real},
                               {"fixes", Type::integer},
                               {"duration_s", Type::real},
                               {"distance_m", Type::real, 1},
                               {"origin_cell", Type::integer},
                               {"destination_cell", Type::integer}};
    if (!options.zones.paths.empty())
      all.insert(all.end(), {{"origin_zone"}, {"destination_zone"}});
    if (options.paths)
      all.insert(all.end(), {{"length_m", Type::real, 1}, {"reach_m", Type::real, 1}});
    if (options.causes)
      all.insert(all.end(), {{"started_by", Type::label}, {"ended_by", Type::label}});
    carried.add_to(all, kept);
    all.push_back({"geometry", options.paths ? Type::written_geometry : Type::geometry});
    return all;
  }

  Value zone_at(Point point) const {
    const std::optional<Place> zone = zones_->find(point);
    return zone ? zones_->name(*zone) : Value();
  }

  const TripsOptions& options_;
  const Regions* zones_;
  const CarriedColumns& carried_;
  CarriedColumns::Selection kept_;
};

/// Ends the columns of a table of routes with both places' coordinates, the slice and the geometry.
std::vector<Column> route_columns(std::vector<Column> columns,
                                  std::initializer_list<const char*> coordinates, bool sliced,
                                  const FlowColumns* more = nullptr) {
  for (const char* end : {"origin", "destination"}) {
    for (const char* coordinate : coordinates) {
      columns.push_back({fmt::format("{}_{}", end, coordinate), Type::real, 6});
    }
  }
  if (sliced) columns.push_back({"slice", Type::label});
  if (more != nullptr) more->add_to(columns);
  columns.push_back({"geometry", Type::geometry});
  return columns;
}

class CommonTable : public OwnTable<CommonDestination> {
 public:
  CommonTable(Job& job, const TripsOptions& options, const Places& places, const std::string& crs,
              Audience audience)
      : OwnTable(job, options.common,
                 {"common",
                  route_columns({{"origin_cell", places.name_type()},
                                 {"trips", Type::integer},
                                 {"destination_cell", places.name_type()},
                                 {"same_destination", Type::integer},
                                 {"percent", Type::real, 6},
                                 {"distance_m", Type::real, 1}},
                                {"left", "bottom", "right", "top"}, options.slice_s.has_value()),
                  crs},
                 audience),
        places_(places),
        sliced_(options.slice_s.has_value()) {}

  void add(const CommonDestination& common) override {
    const Route& route = common.flow.route;
    append({places_.name(route.origin), count_value(common.all_trips),
            places_.name(route.destination), count_value(common.flow.trips),
            to_six_decimals(common.percent())});
    if (places_.has_shapes()) {
      append({route_distance_m(places_, route)});
      for (const Place place : {route.origin, route.destination}) {
        const Box box = places_.bounds(place);
        for (const double side : {box.min_x, box.min_y, box.max_x, box.max_y})
          append({to_six_decimals(side)});
      }
    } else {
      table_.row().resize(table_.row().size() + 9);
    }
    const std::string slice = slice_label(common.flow.slice_minute);
    if (sliced_) append({slice});
    table_.end_row(key_.clear().natural(route.origin.number).integer(common.flow.slice_minute),
                   [&](GeometryBuilder& builder) {
                     return places_.has_shapes() ? places_.shape(route.origin, builder) : Value();
                   });
  }

 private:
  const Places& places_;
  bool sliced_;
};

class FlowTable : public OwnTable<Flow> {
 public:
  FlowTable(Job& job, const TripsOptions& options, const Places& places, const std::string& crs,
            FlowColumns& more)
      : OwnTable(job, options.flows,
                 {"flows",
                  route_columns({{"origin_cell", places.name_type()},
                                 {"destination_cell", places.name_type()},
                                 {"trips", Type::integer},
                                 {"distance_m", Type::real, 1}},
                                {"lon", "lat"}, options.slice_s.has_value(), &more),
                  crs}),
        places_(places),
        sliced_(options.slice_s.has_value()),
        more_(more) {}

  void add(const Flow& flow) override {
    const auto [origin, destination] = flow.route;
    append({places_.name(origin), places_.name(destination), count_value(flow.trips)});
    std::array<Point, 2> centres;
    if (places_.has_shapes()) {
      centres = {places_.centre(origin), places_.centre(destination)};
      append({distance_m(SurfacePoint(centres[0]), SurfacePoint(centres[1]))});
      for (const Point centre : centres)
        append({to_six_decimals(centre.x), to_six_decimals(centre.y)});
    } else {
      table_.row().resize(table_.row().size() + 5);
    }
    const std::string slice = slice_label(flow.slice_minute);
    if (sliced_) append({slice});
    more_.append_values(table_.row(), flow.group, *flow.total);
    key_.clear().natural(origin.number).natural(destination.number).integer(flow.slice_minute);
    table_.end_row(key_.text(flow.group.by).integer(flow.group.period),
                   [&](GeometryBuilder& builder) {
                     return places_.has_shapes() ? line_through(centres, builder) : Value();
                   });
  }

 private:
  const Places& places_;
  bool sliced_;
  FlowColumns& more_;
};

}  // namespace

double route_distance_m(const Places& places, const Route& route) {
  return distance_m(SurfacePoint(places.centre(route.origin)),
                    SurfacePoint(places.centre(route.destination)));
}

std::string slice_label(std::int64_t minute) {
  return fmt::format("{:02}{:02}", minute / 60, minute % 60);
}

std::unique_ptr<Table<TripRow>> make_trip_table(Job& job, const TripsOptions& options,
                                                const CarriedColumns& carried,
                                                CarriedColumns::Selection kept,
                                                const Geography& geography, Audience audience) {
  return std::make_unique<TripTable>(job, options, carried, std::move(kept), geography, audience);
}

std::unique_ptr<Table<CommonDestination>> make_common_table(Job& job, const TripsOptions& options,
                                                            const Places& places,
                                                            const std::string& crs,
                                                            Audience audience) {
  return std::make_unique<CommonTable>(job, options, places, crs, audience);
}

std::unique_ptr<Table<Flow>> make_flow_table(Job& job, const TripsOptions& options,
                                             const Places& places, const std::string& crs,
                                             FlowColumns& more) {
  return std::make_unique<FlowTable>(job, options, places, crs, more);
}

}  // namespace geoshard::trips
