#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "geometry/geometry.hpp"

namespace geoshard {

// A step leads from one place in degrees to another. Most are short, and those are measured from
// their middle latitude with a single cosine, to within 5 micrometres of the geodesic.

/// A difference of longitudes, the short way round.
inline double wrapped(double degrees) {
  return std::abs(degrees) > 180 ? degrees - std::copysign(360, degrees) : degrees;
}

/// At that share of the line that is straight in degrees and goes the short way round.
inline Point between(Point from, Point to, double share) {
  if (share == 1) return to;
  return {wrapped(from.x + (wrapped(to.x - from.x) * share)), from.y + ((to.y - from.y) * share)};
}

/// The geodesic on WGS84.
double step_m(Point from, Point to);

inline bool is_within_m(Point from, Point to, double limit_m) {
  constexpr double shortest_degree_m = 110'574;
  return std::abs(to.y - from.y) * shortest_degree_m <= limit_m && step_m(from, to) <= limit_m;
}

struct Course {
  double length_m = 0;
  double heading = 0;  ///< At the start, in degrees clockwise from north, from 0 to 360.
};

Course course_of(Point from, Point to);

/// The line through the points, cut where it crosses the antimeridian. It may have no length.
GeometryView line_through(std::span<const Point> points, GeometryBuilder& builder);

}  // namespace geoshard
