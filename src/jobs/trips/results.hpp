#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "jobs/trips/carpool.hpp"
#include "jobs/trips/flow_counter.hpp"
#include "jobs/trips/geography.hpp"
#include "jobs/trips/tables.hpp"

namespace geoshard::trips {

/// A trip that ends within this of its start has ended where it began.
constexpr double round_trip_m = 100;

/// What became of the trips.
struct TripTally {
  std::uint64_t trips = 0;
  std::uint64_t round_trips = 0;
  std::uint64_t cut_off = 0;       ///< By a vehicle's first or last fix.
  std::uint64_t known_by_ids = 0;  ///< Their ends have no coordinates.
  std::uint64_t below_min_duration = 0;
  std::uint64_t below_min_reach = 0;
  std::uint64_t outside_area = 0;
  std::uint64_t outside_zones = 0;  ///< Among `trips`, but in no flow.
  std::uint64_t fixes_in_trips = 0;
  std::uint64_t fixes_in_dropped_trips = 0;
};

/// Filters trips and hands them to every output that was asked for.
class Results {
 public:
  /// Collective. Has the input's columns carried. With `own_places`, each trip comes with its route
  /// among those.
  Results(Job& job, const TripsOptions& options, const Input& input, CarriedColumns& carried,
          const Places* own_places);

  /// Without `has_points`, the trip has only its times and its route.
  void add(const Trip& trip, std::optional<Route> route = std::nullopt, bool has_points = true);

  const TripTally& tally() const { return tally_; }

  /// Collective. Does the work that needs all trips, and writes the outputs.
  void finish();

 private:
  std::uint64_t* reason_to_drop(const Trip& trip, bool has_cells);

  Job& job_;
  const TripsOptions& options_;
  Geography geography_;
  bool has_own_places_;
  std::unique_ptr<Table<TripRow>> trip_table_;
  std::optional<FlowCounter> flows_;
  std::optional<Carpool> carpool_;
  TripTally tally_;
};

}  // namespace geoshard::trips
