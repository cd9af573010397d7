#pragma once

#include <vector>

#include "geometry/geometry.hpp"

namespace geoshard {

/// How far an edge may stray from its arc, as a share of the arc's radius or, if that is less, of
/// its length. A share needs no unit, and bounds the points of an arc at about 700.
inline constexpr double arc_precision = 1e-5;

/// The points of the circular arc from `start` through `middle` to `end`, with those three. An arc
/// gets the same points in both directions. One that ends at its start is a circle, with `middle`
/// opposite. Three points in a row stay as they are.
std::vector<Point> points_of_arc(Point start, Point middle, Point end);

}  // namespace geoshard
