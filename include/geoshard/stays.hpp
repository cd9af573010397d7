#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <string>

#include "geoshard/movement.hpp"
#include "geoshard/summary.hpp"

namespace geoshard {

/// Each field is the flag of that name (docs/stays.md). At least one output must be named.
struct StaysOptions {
  RunOptions run;
  MovementOptions movement;
  std::string output;
  std::string places;
  std::optional<double> roam_m;  ///< By default 100. If it is set, no gap is chosen.
  double stop_s = 300;
  double longest_silence_s = 3 * 86'400;
  double place_radius_m = 100;
  std::int64_t min_stays = 1;
  bool shared_places = false;
  std::int64_t min_objects = 1;
};

/// Collective. Finds where objects stopped, and the places that they come back to.
Summary run_stays(MPI_Comm communicator, const StaysOptions& options);

}  // namespace geoshard
