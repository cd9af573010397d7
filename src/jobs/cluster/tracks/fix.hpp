#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace geoshard::cluster {

/// Weights, votes and similarities are integers in which this is 1, so sums are exact in any order.
constexpr std::int64_t unit_weight = 1 << 20;

constexpr double earth_radius_m = 6378137;

/// The x of the antimeridian. A place has the same x less twice this, one turn further west.
constexpr std::int32_t half_turn_m = 20'037'508;

/// A point of a trajectory, in whole seconds and whole projected metres.
struct Fix {
  std::int64_t t = 0;
  std::int32_t x = 0;
  std::int32_t y = 0;
};

/// The greatest planar coordinate. It keeps squared distances within 63 bits.
constexpr double coordinate_limit = 1e9;

inline std::int64_t squared_distance(const Fix& a, const Fix& b) {
  const std::int64_t dx = std::int64_t{a.x} - b.x;
  const std::int64_t dy = std::int64_t{a.y} - b.y;
  return dx * dx + dy * dy;
}

/// The same place, that many turns round the earth further east.
inline Fix turned(Fix fix, int turns) {
  fix.x += turns * 2 * half_turn_m;
  return fix;
}

/// The turn of `fix` that is nearest to `other`.
inline int turns_towards(const Fix& fix, const Fix& other) {
  const std::int64_t dx = std::int64_t{fix.x} - other.x;
  return dx > half_turn_m ? -1 : dx <= -half_turn_m ? 1 : 0;
}

/// A radius that holds the same points and can be squared.
inline std::int64_t reach_of(std::int64_t radius) {
  return std::min(radius, static_cast<std::int64_t>(3 * coordinate_limit));
}

/// Web Mercator metres per ground metre.
inline double mercator_stretch(double y) { return std::cosh(y / earth_radius_m); }

}  // namespace geoshard::cluster
