#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jobs/cluster/links/links.hpp"
#include "jobs/cluster/tracks/fix.hpp"

namespace geoshard::cluster {

/// How many of the first fixes are within `radius`, in projected metres, of the very first.
std::size_t count_staying(std::span<const Fix> fixes, double radius, bool planar);

/// The stretches that remain within `radius_m` of their first point for `least_s` or longer,
/// each as early and then as long as it can be.
std::vector<IndexRange> find_stays(std::span<const Fix> fixes, double radius_m,
                                   std::int64_t least_s, bool planar);

}  // namespace geoshard::cluster
