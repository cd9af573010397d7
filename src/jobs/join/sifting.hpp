#pragma once

#include <utility>

#include "jobs/join/point_counter.hpp"

namespace geoshard::join {

/// Collective. As `read_sides`, but a target point gets no record if its part in the result can be
/// settled at once: because it is far from all sources, or because the output only counts it.
std::pair<Sides, SiftedPoints> read_and_sift(Job& job, const Settings& settings,
                                             const OpenSides& inputs);

}  // namespace geoshard::join
