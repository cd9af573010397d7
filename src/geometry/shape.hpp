#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "geometry/geometry.hpp"
#include "geometry/indexes/area_index.hpp"
#include "geometry/relate/matrix.hpp"

namespace geoshard {

/// By x, then y.
inline bool precedes(Point a, Point b) { return a.x < b.x || (a.x == b.x && a.y < b.y); }

/// A geometry and what the relate kernel has worked out about it so far.
class Shape {
 public:
  explicit Shape(GeometryView geometry) : view_(geometry), box_(geometry.box()), index_(geometry) {}

  /// Turns to another geometry in the same memory.
  void reset(GeometryView geometry);

  GeometryView view() const { return view_; }
  const Box& box() const { return box_; }

  /// Whether it is a point set, a set of lines that all have length, or one area. A collection of
  /// polygons that overlap or share an edge is not.
  bool is_uniform() {
    if (!uniform_) uniform_ = check_uniform();
    return *uniform_;
  }

  /// That of its first part; -1 if empty.
  int dimension() const { return view_.empty() ? -1 : static_cast<int>(view_.parts()[0].kind); }

  Location locate(Point point);

  /// Distinct and sorted by `precedes`: all the points of a point set, and a line's boundary, which
  /// is where an odd number of its parts end.
  std::span<const Point> lone_points();

  bool has_lone_point(Point point);

  const SegmentTree& segments() { return index_.segments(); }

  /// Whether the area lies to the left of a ring. Nothing if the ring has no direction.
  std::optional<bool> has_area_on_left(std::uint32_t ring);

  std::size_t memory_bytes() const {
    return index_.memory_bytes() + lone_points_.capacity() * sizeof(Point) + turns_.capacity();
  }

 private:
  bool check_uniform() const;
  void find_lone_points();

  GeometryView view_;
  Box box_;
  std::optional<bool> uniform_;
  bool knows_lone_points_ = false;
  std::vector<Point> lone_points_;
  std::vector<std::int8_t> turns_;  ///< For each ring 1 if anticlockwise, -1 if clockwise, else 0.
  AreaIndex index_;
};

}  // namespace geoshard
