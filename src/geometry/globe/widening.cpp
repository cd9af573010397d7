#include "geometry/globe/widening.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "geometry/globe/geodesic.hpp"

namespace geoshard {
namespace {

constexpr double degrees_per_radian = 180 / std::numbers::pi;

/// A meridian bends most at the equator, so a metre is most latitude there.
constexpr double least_meridian_radius_m =
    equatorial_radius_m * (1 - flattening) * (1 - flattening);

/// A computed distance may be a little short of the true one.
constexpr double rounding_factor = 1 + 1e-9;
constexpr double rounding_m = 1e-6;

Box grown(const Box& box, double x, double y) {
  constexpr double most = std::numeric_limits<double>::max();
  return {std::max(box.min_x - x, -most), std::max(box.min_y - y, -most),
          std::min(box.max_x + x, most), std::min(box.max_y + y, most)};
}

}  // namespace

Box widened(const Box& box, double distance) {
  return grown(box, distance * rounding_factor, distance * rounding_factor);
}

Box widened_on_ground(const Box& box, double distance_m) {
  const double reach_m = (distance_m * rounding_factor) + rounding_m;
  const double lat = std::min(reach_m / least_meridian_radius_m * degrees_per_radian, 180.0);
  // A path of that length stays within those latitudes, and gains longitude no faster than along
  // the shortest parallel among them.
  const double highest = std::max(-box.min_y, box.max_y) + lat;
  const double lon = highest < 90 ? reach_m / parallel_radius_m(highest) * degrees_per_radian : 180;
  return grown(box, std::min(lon, 180.0), lat);
}

}  // namespace geoshard
