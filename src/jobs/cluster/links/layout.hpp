#pragma once

#include <cstdint>

#include "jobs/cluster/links/sample.hpp"
#include "movement/cells.hpp"

namespace geoshard::cluster {

using Layout = SpaceTimeCells;

inline Box box_around(const Fix& fix, std::int64_t radius) {
  const auto reach = static_cast<double>(radius);
  return {fix.x - reach, fix.y - reach, fix.x + reach, fix.y + reach};
}

/// See `plan_cells`.
Layout plan_layout(Job& job, const Sample& sample, std::uint64_t global_points,
                   std::int64_t eps_t_s);

}  // namespace geoshard::cluster
