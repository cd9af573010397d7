#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "geoshard/options.hpp"
#include "geoshard/summary.hpp"

namespace geoshard {

/// Each field is the flag of that name (docs/trips.md). At least one output must be named.
struct TripsOptions {
  RunOptions run;
  InputOptions positions;
  bool from_trips = false;  ///< The input is a saved trips table.

  std::string output;
  std::string common;
  std::string flows;
  std::string carpool;

  double gap_s = 900;  ///< See `fixed_gap`.
  bool split_days = false;
  std::optional<double> roam_m;
  std::optional<double> stop_s;  ///< By default the gap.
  std::optional<double> max_speed_m_per_s;
  std::optional<double> min_reach_m;
  std::optional<double> min_duration_s;

  bool paths = false;
  std::vector<std::string> keep;

  std::optional<double> cell_m;  ///< By default 500.
  InputOptions area;
  InputOptions zones;
  std::string zone_column;
  std::int64_t min_trips = 1;
  std::optional<double> slice_s;
  bool distance = false;

  double carpool_radius_m = 500;
  double carpool_window_s = 900;

  /// While `gap_s` and `roam_m` are at their defaults, the job chooses them from the input. Set
  /// this to cut at 900 s whatever the input is like.
  bool fixed_gap = false;

  std::optional<double> jump_m;
  bool causes = false;
  double zone_margin_m = 0;

  // For `flows`.
  std::string period;
  std::vector<std::string> by;
  std::vector<std::string> sum;
  std::vector<std::string> mean;

  // For others' tables of trips.
  std::vector<std::string> columns;  ///< --column ROLE=COLUMN
  std::string zone_id;
};

/// Collective. Turns vehicle positions into trips, and those into origin-destination tables.
Summary run_trips(MPI_Comm communicator, const TripsOptions& options);

}  // namespace geoshard
