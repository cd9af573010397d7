#pragma once

#include <optional>
#include <string>
#include <vector>

#include "geoshard/options.hpp"

namespace geoshard {

/// How `tracks`, `stays`, `visits` and `encounters` read and clean positions. Each field is the
/// flag of that name (docs/tracks.md).
struct MovementOptions {
  InputOptions positions;
  std::optional<double> gap_s;  ///< By default it is chosen from the input.
  std::optional<double> jump_m;
  std::optional<double> max_speed_m_per_s;
  std::vector<std::string> keep;
};

}  // namespace geoshard
