#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "core/time/time.hpp"
#include "engine/reduce_by_key.hpp"
#include "jobs/trips/tables.hpp"

namespace geoshard::trips {

/// Counts trips by origin, slice and destination, for `--common` and `--flows`.
class FlowCounter {
 public:
  /// Collective.
  FlowCounter(Job& job, const TripsOptions& options, const Places& places, const std::string& crs,
              FlowColumns more);

  /// See FlowColumns::add.
  void add(const Route& route, const Trip& trip, double distance_m);

  /// Collective. Writes the tables.
  void finish();

 private:
  /// A Place and a slice, in the order of the tables.
  struct Departure {
    std::uint64_t origin = 0;
    std::int64_t slice_minute = 0;
    std::uint64_t far_corner = 0;

    bool operator==(const Departure&) const = default;
  };

  using Way = std::pair<Departure, Place>;
  using Key = std::pair<Way, FlowGroup>;

  /// The greatest of an origin's flows; of equal ones, that to the least place.
  struct Greatest {
    Place destination;
    std::uint64_t trips = 0;
    std::uint64_t all_trips = 0;

    void merge(const Greatest& other);
  };

  void count_flows(ReduceByKey<Departure, Greatest>& origins);
  void add_origin(const Departure& from, const Greatest& greatest);

  Job& job_;
  const TripsOptions& options_;
  TimeZone zone_;
  std::int64_t slice_minutes_;
  bool has_cells_;
  FlowColumns more_;
  std::unique_ptr<Table<CommonDestination>> common_table_;
  std::unique_ptr<Table<Flow>> flow_table_;

  ReduceByKey<Key, FlowTotal> flows_;
  std::uint64_t trips_ = 0;

  std::uint64_t origins_ = 0;
  std::uint64_t rare_origins_ = 0;
  std::uint64_t trips_of_repeated_flows_ = 0;
};

}  // namespace geoshard::trips
