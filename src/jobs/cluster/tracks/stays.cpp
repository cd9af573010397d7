#include "jobs/cluster/tracks/stays.hpp"

namespace geoshard::cluster {
namespace {

bool within(const Fix& a, const Fix& b, double radius, bool planar) {
  const Fix nearest = planar ? a : turned(a, turns_towards(a, b));
  return static_cast<double>(squared_distance(nearest, b)) <= radius * radius;
}

}  // namespace

std::size_t count_staying(std::span<const Fix> fixes, double radius, bool planar) {
  std::size_t count = 1;
  while (count < fixes.size() && within(fixes[0], fixes[count], radius, planar)) ++count;
  return count;
}

std::vector<IndexRange> find_stays(std::span<const Fix> fixes, double radius_m,
                                   std::int64_t least_s, bool planar) {
  std::vector<IndexRange> stays;
  std::uint32_t late = 0;  // The first fix that is long enough after `first`.
  for (std::uint32_t first = 0; first < fixes.size(); ++first) {
    while (late < fixes.size() && fixes[late].t - fixes[first].t < least_s) ++late;
    if (late == fixes.size()) break;
    const double radius = planar ? radius_m : radius_m * mercator_stretch(fixes[first].y);
    if (!within(fixes[first], fixes[late], radius, planar)) continue;
    const std::uint32_t last = first + count_staying(fixes.subspan(first), radius, planar) - 1;
    if (last < late) continue;
    stays.push_back({first, last});
    first = last;
  }
  return stays;
}

}  // namespace geoshard::cluster
