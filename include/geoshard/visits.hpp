#pragma once

#include <mpi.h>

#include <string>

#include "geoshard/movement.hpp"
#include "geoshard/summary.hpp"

namespace geoshard {

/// Each field is the flag of that name (docs/visits.md). At least one output must be named.
struct VisitsOptions {
  RunOptions run;
  MovementOptions movement;
  InputOptions zones;
  std::string zone_column;
  double zone_margin_m = 0;
  std::string output;
  std::string legs;
  std::string flows;
  std::string totals;
  double merge_s = 0;
  double min_duration_s = 0;
  bool paths = false;
  std::string period;
};

/// Collective. Finds when each object was in which zone, and its passages between them.
Summary run_visits(MPI_Comm communicator, const VisitsOptions& options);

}  // namespace geoshard
