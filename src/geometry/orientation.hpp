#pragma once

#include <cmath>

#include "geometry/geometry.hpp"

namespace geoshard {

/// As `orientation`, in integers wide enough for any finite doubles.
int exact_orientation(Point a, Point b, Point c);

/// 1 if c lies left of the line from a to b, -1 if right, 0 if on it. Exact.
inline int orientation(Point a, Point b, Point c) {
  const double left = (b.x - a.x) * (c.y - a.y);
  const double right = (b.y - a.y) * (c.x - a.x);
  const double determinant = left - right;
  // Rounding moves it by little more than 3 * 2^-53 of the terms' size. The constant covers
  // underflow; after an overflow the comparison is false.
  const double error = 0x1p-51 * (std::abs(left) + std::abs(right)) + 0x1p-1000;
  if (std::abs(determinant) > error) return determinant > 0 ? 1 : -1;
  return exact_orientation(a, b, c);
}

/// Whether the segments from a to b and from c to d meet in one point that is the end of neither.
inline bool segments_cross(Point a, Point b, Point c, Point d) {
  return orientation(a, b, c) * orientation(a, b, d) < 0 &&
         orientation(c, d, a) * orientation(c, d, b) < 0;
}

/// Whether the segment crosses the ray towards greater x from just right of a point.
inline bool crosses_ray(Point from, Point to, Point origin) {
  return (from.y > origin.y) != (to.y > origin.y) &&
         orientation(from, to, origin) == (to.y > from.y ? 1 : -1);
}

}  // namespace geoshard
