#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

#include "geoshard/movement.hpp"
#include "geoshard/summary.hpp"

namespace geoshard {

/// Each field is the flag of that name (docs/encounters.md).
struct EncountersOptions {
  RunOptions run;
  MovementOptions movement;
  InputOptions with;
  std::string output;
  double within_m = 100;
  double merge_s = 0;
  double min_duration_s = 0;
  std::optional<double> min_speed_m_per_s;
  std::optional<double> below_speed_m_per_s;
  InputOptions outside;
  double zone_margin_m = 0;
  std::vector<std::string> same;  ///< Each COLUMN, or A=B where `with` calls it B.
};

/// Collective. Finds when two objects were within a distance of each other.
Summary run_encounters(MPI_Comm communicator, const EncountersOptions& options);

}  // namespace geoshard
