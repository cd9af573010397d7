#pragma once

#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "geometry/geometry.hpp"

namespace geoshard {

constexpr double metres_per_degree = 111'320;

/// What a system's coordinates measure.
struct Units {
  bool degrees = true;
  double metres = metres_per_degree;  ///< Of one unit, roughly.
};

/// The way from one nearby point to another in metres east and north, roughly.
Point ground_offset_m(Point from, Point to, const Units& units);

/// How the edges of a path appear in a system in which they are not straight.
struct Curve {
  FunctionRef<Point(Point, Point)> middle;  ///< Of an edge, in the path's own system.
  FunctionRef<Point(Point)> image;
  Units own_units;
  Units image_units;
  double precision = 1e-7;  ///< As a share of an edge's length; no finer than a centimetre.
};

/// The path's image, with as many more points as straight edges need to follow the curve. An edge
/// gets the same points in both directions. In degrees the result's edges go the short way round.
/// Throws an Error if the image of an edge is torn apart.
std::vector<Point> trace(std::span<const Point> path, const Curve& curve);

/// Halfway along the great circle.
Point middle_on_sphere(Point a, Point b);

/// The same shape for one whose edges are great circles. `geometry` may be the builder's own.
GeometryView along_great_circles(GeometryView geometry, GeometryBuilder& builder);

}  // namespace geoshard
