#include "jobs/trips/trip_records.hpp"

#include <fmt/format.h>

#include <cmath>
#include <span>
#include <vector>

#include "core/require.hpp"
#include "engine/records.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "io/read/columns/columns.hpp"
#include "jobs/trips/esri_tables.hpp"
#include "movement/events/column_roles.hpp"

namespace geoshard::trips {
namespace {

/// Collective.
std::optional<ZoneGroups> read_groups(Job& job, const TripsOptions& options) {
  if (options.zones.paths.empty()) return std::nullopt;
  return ZoneGroups(job,
                    {options.zones, options.zone_column, options.zone_id, options.zone_margin_m});
}

EventLayout layout_of(const TableSchema& schema, const TripsOptions& options,
                      const ZoneGroups* zones) {
  const ColumnRoles roles(schema, options.columns);
  if (!roles.best("start_time") || !roles.best("end_time")) {
    throw Error(
        schema.path +
            ": this is no trips table, as it has no columns for the times of a start and an end",
        "name them with --column start_time=COLUMN --column end_time=COLUMN; for positions, leave "
        "out --from-trips");
  }
  return find_event_layout(schema, options.columns, zones);
}

}  // namespace

TripRecords::TripRecords(Job& job, const TripsOptions& options, Input& table)
    : job_(job),
      options_(options),
      table_(table),
      zones_(read_groups(job, options)),
      places_(zones()),
      has_ids_(layout_of(table.schema(), options, zones()).has_ids),
      to_wgs84_(
          Reprojection::between(options.positions.crs, wgs84, options.positions.allow_ballpark)),
      clock_(input_zone(options.positions)),
      waiting_(job.pool(), 1) {
  require(
      !has_ids_ || (options.carpool.empty() && options.area.paths.empty() && !options.cell_m &&
                    !is_esri_format(options.run.format)),
      table.schema().path +
          " gives places by id, and --carpool, --area, --cell and Esri's formats need coordinates",
      "if it has those too, name them with --column start_lon=COLUMN and so on");
}

void TripRecords::read(const CarriedColumns& carried, Results& results) {
  const TableTotals totals = read_table(job_, table_, [&](const TableSchema& schema) {
    job_.fact("columns", layout_of(schema, options_, zones()).description);
    const auto events =
        std::make_shared<EventTable>(schema, options_.positions, options_.columns, zones(), true);
    FilePlan plan{events->columns(), [&, events](const Rows& rows) {
                    const std::size_t headers =
                        events->read(rows, [&](std::size_t row, std::span<const Event> ends) {
                          take(rows.local_number(row), {ends.front(), ends.back()},
                               carried.text_of(rows, row, events->columns().size()), results);
                        });
                    if (headers > 0) job_.count("headers", headers);
                  }};
    carried.add_requests(schema, plan.columns);
    return plan;
  });
  job_.count("no_time", no_time_);
  job_.count("no_position", no_position_);
  if (job_.comm().any(reversed_ > 0)) job_.count("ends_before_start", reversed_);

  const bool goes_by_ids = has_ids_ && !zones_;
  if (goes_by_ids) places_.agree(job_);
  drain_records<Waiting>(waiting_, 0, [&](const Waiting& trip) {
    const std::string id = std::to_string(totals.rows.of(trip.local_row));
    results.add({.id = id, .start = trip.start, .end = trip.end, .start_text = trip.text},
                goes_by_ids ? Route{places_.place_of(trip.ids[0]), places_.place_of(trip.ids[1])}
                            : trip.route,
                !goes_by_ids);
  });
}

/// Receivers report (0, 0) until they have a fix.
void TripRecords::bring_to_degrees(Event& end) const {
  if (end.place != Event::Place::point) return;
  const Point stated = end.point;
  if (stated == Point()) {
    end.place = Event::Place::none;
    return;
  }
  if (to_wgs84_) to_wgs84_->apply({&end.point, 1});
  if (!(end.point.x >= -180 && end.point.x <= 360 && std::abs(end.point.y) <= 90)) {
    throw BadEvent(fmt::format("{} {} is no longitude and latitude", stated.x, stated.y),
                   "name the table's coordinate system with --crs");
  }
  end.point.x = longitude_on_map(end.point.x);
}

void TripRecords::take(std::uint64_t local_row, std::array<Event, 2> ends, Bytes text,
                       Results& results) {
  for (Event& end : ends) bring_to_degrees(end);
  const bool lacks_time = ends[0].time_us == no_time || ends[1].time_us == no_time;
  if (lacks_time || ends[0].place == Event::Place::none || ends[1].place == Event::Place::none) {
    ++(lacks_time ? no_time_ : no_position_);
    return;
  }
  if (ends[1].time_us < ends[0].time_us) {
    // A time that occurs twice was taken for the first, but the clocks went back on the way.
    const std::optional<Setback> setback = clock_.setback_near(ends[1].time_us);
    if (setback && setback->will_repeat(ends[1].time_us)) ends[1].time_us += setback->length_us;
  }
  if (ends[1].time_us < ends[0].time_us) {
    ++reversed_;
    return;
  }
  for (const Event& end : ends) {
    if ((end.place != Event::Place::point) == has_ids_ || (zones_ && has_ids_)) continue;
    throw BadEvent("some places of the input are ids and others coordinates",
                   "read those tables apart, or name their columns with --column");
  }

  Waiting trip{local_row, {ends[0].time_us, ends[0].point}, {ends[1].time_us, ends[1].point}, text};
  if (zones_) {
    const std::array groups{zones_->group_of(ends[0]), zones_->group_of(ends[1])};
    if (groups[0] >= 0 && groups[1] >= 0)
      trip.route = {{static_cast<std::uint64_t>(groups[0])},
                    {static_cast<std::uint64_t>(groups[1])}};
  } else if (has_ids_) {
    for (std::size_t i = 0; i < ends.size(); ++i) places_.note(trip.ids[i] = id_text(ends[i]));
  }
  if ((has_ids_ && !zones_) || !options_.carpool.empty()) return push_record(waiting_, 0, trip);
  results.add({.start = trip.start, .end = trip.end, .start_text = text}, trip.route, !has_ids_);
}

}  // namespace geoshard::trips
