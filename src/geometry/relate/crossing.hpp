#pragma once

#include <array>

#include "geometry/geometry.hpp"

namespace geoshard {

/// Where the segment from `a` to `b` crosses that from `c` to `d`, each coordinate rounded to the
/// nearest double. They must not be parallel.
Point nearest_to_crossing(Point a, Point b, Point c, Point d);

/// A vertex, or the exact point at which two segments cross, which doubles need not be able to
/// hold.
class Spot {
 public:
  explicit Spot(Point vertex) : bounds_{vertex.x, vertex.y, vertex.x, vertex.y}, ends_{vertex} {}

  /// From the ends of one segment and then of another, which is not parallel to it.
  explicit Spot(const std::array<Point, 4>& ends);

  /// Holds it, and is at most two units in the last place wide.
  const Box& bounds() const { return bounds_; }

  /// Null unless doubles can hold it.
  const Point* vertex() const { return is_crossing_ ? nullptr : ends_.data(); }

  /// As `orientation` with this for the third point.
  int side_of(Point from, Point to) const;

  /// The sign of its own coordinate less that of the point.
  int compare(double Point::* axis, Point point) const;

 private:
  Box bounds_;
  std::array<Point, 4> ends_;
  bool is_crossing_ = false;
};

}  // namespace geoshard
