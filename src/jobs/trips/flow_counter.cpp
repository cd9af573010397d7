#include "jobs/trips/flow_counter.hpp"

#include <tuple>
#include <utility>
#include "jobs/trips/esri_tables.hpp"
#include "movement/run_rule.hpp"

namespace geoshard::trips {

FlowCounter::FlowCounter(Job& job, const TripsOptions& options, const Places& places,
                         const std::string& crs, FlowColumns more)
    : job_(job),
      options_(options),
      zone_(options.positions.timezone),
      slice_minutes_((options.slice_s ? to_us(*options.slice_s) : day_us) / minute_us),
      has_cells_(options.zones.paths.empty() && places.has_shapes()),
      more_(std::move(more)),
      flows_(job.pool(), job.working_bytes() / 8) {
  if (!options.common.empty()) {
    common_table_ = is_esri_format(options.run.format)
                        ? with_map(make_esri_common_table(job, options, places, crs),
                                   make_common_table(job, options, places, crs, Audience::map))
                        : make_common_table(job, options, places, crs);
  }
  if (!options.flows.empty()) flow_table_ = make_flow_table(job, options, places, crs, more_);
}

void FlowCounter::add(const Route& route, const Trip& trip, double distance_m) {
  const std::int64_t local_us = zone_.to_local(trip.start.time_us);
  const std::int64_t minute = (local_us - (floor_divide(local_us, day_us) * day_us)) / minute_us;
  const Place& origin = route.origin;
  const Key key{
      {{origin.number, minute - (minute % slice_minutes_), origin.far_corner}, route.destination},
      more_.group_of(trip)};
  flows_.update_all(
      1, [&key](std::size_t /*row*/) { return key; },
      [&](FlowTotal& total, std::size_t /*row*/) { more_.add(total, trip, distance_m); });
  ++trips_;
}

void FlowCounter::finish() {
  job_.phase("flows");
  flows_.shuffle<Way>(job_.comm());
  const std::uint64_t trips = job_.comm().sum(trips_);
  ReduceByKey<Departure, Greatest> origins(job_.pool(), 0);
  count_flows(origins);
  origins.shuffle(job_.comm());
  origins.drain([this](const Departure& from, const Greatest& flow) { add_origin(from, flow); });
  job_.count("origins", origins_);
  if (options_.min_trips > 1) job_.count("origins_below_min_trips", rare_origins_);

  const std::string larger_places = has_cells_ ? "raise --cell" : "give larger --zones";
  if (trips > 0 && job_.comm().sum(origins_ - rare_origins_) == 0) {
    job_.warn("no origin has as many trips as --min-trips asks for; lower it, or " + larger_places);
  } else if (20 * job_.comm().sum(trips_of_repeated_flows_) < trips) {
    job_.warn(options_.slice_s
                  ? "hardly any two trips share origin, destination and slice; " + larger_places +
                        " or --slice"
                  : "hardly any two trips share origin and destination; " + larger_places);
  }

  job_.phase("write");
  if (common_table_) common_table_->finish();
  if (flow_table_) flow_table_->finish();
}

void FlowCounter::Greatest::merge(const Greatest& other) {
  const auto standing = [](const Greatest& flow) {
    return std::tuple(~flow.trips, flow.destination.number, flow.destination.far_corner);
  };
  if (standing(other) < standing(*this)) {
    destination = other.destination;
    trips = other.trips;
  }
  all_trips += other.all_trips;
}

/// The flows of a busy origin may lie on many ranks.
void FlowCounter::count_flows(ReduceByKey<Departure, Greatest>& origins) {
  Way latest;
  std::uint64_t trips = 0;
  Greatest greatest;
  const auto end_way = [&](bool ends_origin) {
    if (trips == 0) return;
    if (trips > 1) trips_of_repeated_flows_ += trips;
    greatest.merge({latest.second, trips, trips});
    trips = 0;
    if (ends_origin) origins.add_combined(latest.first, std::exchange(greatest, {}));
  };
  flows_.drain([&](const Key& key, const FlowTotal& total) {
    const auto& [from, destination] = key.first;
    if (key.first != latest) end_way(from != latest.first);
    latest = key.first;
    trips += total.trips;
    if (flow_table_)
      flow_table_->add({{{from.origin, from.far_corner}, destination},
                        from.slice_minute,
                        total.trips,
                        key.second,
                        &total});
  });
  end_way(true);
}

void FlowCounter::add_origin(const Departure& from, const Greatest& greatest) {
  ++origins_;
  if (std::cmp_less(greatest.all_trips, options_.min_trips)) {
    ++rare_origins_;
  } else if (common_table_) {
    const Route route{{from.origin, from.far_corner}, greatest.destination};
    common_table_->add({{route, from.slice_minute, greatest.trips}, greatest.all_trips});
  }
}

}  // namespace geoshard::trips
