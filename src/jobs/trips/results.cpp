#include "jobs/trips/results.hpp"

#include "jobs/trips/esri_tables.hpp"
#include "movement/run_rule.hpp"

namespace geoshard::trips {

Results::Results(Job& job, const TripsOptions& options, const Input& input, CarriedColumns& carried,
                 const Places* own_places)
    : job_(job),
      options_(options),
      geography_(read_geography(job, options, own_places == nullptr)),
      has_own_places_(own_places != nullptr) {
  if (!options.common.empty() || !options.flows.empty()) {
    const Places* places = geography_.zones ? geography_.zones.get() : geography_.grid.get();
    flows_.emplace(job, options, has_own_places_ ? *own_places : *places, geography_.crs,
                   FlowColumns(options, input, carried));
  }
  if (!options.output.empty() && options.run.format == esri_tsv) {
    // That table takes the last of the carried columns.
    for (const std::string& name : esri_copied_columns(options.positions)) carried.carry_last(name);
    trip_table_ = with_map(make_esri_trip_table(job, options, *geography_.grid),
                           make_trip_table(job, options, carried, {}, geography_, Audience::map));
  } else if (!options.output.empty()) {
    trip_table_ = make_trip_table(
        job, options, carried, carried.keep(job, input, options.keep, options.output), geography_);
  }
  if (!options.carpool.empty()) carpool_.emplace(job, options, geography_.crs);
}

void Results::add(const Trip& trip, std::optional<Route> route, bool has_points) {
  const std::optional<Route> cells =
      has_points ? geography_.grid->route(trip.start.place, trip.end.place) : Route();
  if (std::uint64_t* const dropped = reason_to_drop(trip, cells.has_value())) {
    ++*dropped;
    tally_.fixes_in_dropped_trips += trip.fixes;
    return;
  }
  const SurfacePoint origin(trip.start.place);
  const SurfacePoint destination(trip.end.place);
  const double straight_m = has_points ? distance_m(origin, destination) : NAN;
  ++tally_.trips;
  tally_.fixes_in_trips += trip.fixes;
  if (!has_points) ++tally_.known_by_ids;
  if (straight_m <= round_trip_m) ++tally_.round_trips;
  if (trip.started_by == Break::start || trip.ended_by == Break::end) ++tally_.cut_off;

  if (trip_table_) trip_table_->add({trip, straight_m, *cells});
  if (carpool_) carpool_->add(trip, origin, destination);
  if (!flows_) return;
  if (!has_own_places_)
    route = geography_.zones ? geography_.zones->route(origin.place, destination.place) : cells;
  if (route) {
    flows_->add(*route, trip, straight_m);
  } else {
    ++tally_.outside_zones;
  }
}

void Results::finish() {
  job_.phase("write");
  if (trip_table_) trip_table_->finish();
  if (flows_) flows_->finish();
  if (carpool_) carpool_->finish();
}

/// The count that the trip is dropped under, or null if it is kept.
std::uint64_t* Results::reason_to_drop(const Trip& trip, bool has_cells) {
  if (options_.min_duration_s && trip.duration_us() < to_us(*options_.min_duration_s)) {
    return &tally_.below_min_duration;
  }
  if (options_.min_reach_m && trip.reach_m < *options_.min_reach_m) return &tally_.below_min_reach;
  return has_cells ? nullptr : &tally_.outside_area;
}

}  // namespace geoshard::trips
