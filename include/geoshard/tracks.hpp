#pragma once

#include <mpi.h>

#include <optional>
#include <string>

#include "geoshard/movement.hpp"
#include "geoshard/summary.hpp"

namespace geoshard {

/// Each field is the flag of that name (docs/tracks.md). At least one output must be named.
struct TracksOptions {
  RunOptions run;
  MovementOptions movement;
  std::string output;
  std::string lines;
  std::string objects;
  std::optional<double> every_s;
  std::optional<double> simplify_m;
  double range_percent = 100;
};

/// Collective. Cleans each object's fixes, and measures its steps, runs and range.
Summary run_tracks(MPI_Comm communicator, const TracksOptions& options);

}  // namespace geoshard
