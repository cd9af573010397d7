#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "geometry/indexes/zone_index.hpp"
#include "geometry/shape.hpp"
#include "movement/tracks/approach.hpp"

namespace geoshard {

// A zone's margin is what lies within a distance of it. All places are in degrees.

constexpr double widest_margin_m = 100'000;

/// Visits the edges of a shape whose boxes meet the window, a point as an edge of no length, until
/// `visit(from, to)` returns true. Returns whether it did.
template <class Visit>
bool search_edges(Shape& shape, const Box& window, const Visit& visit) {
  if (shape.dimension() > 0) {
    return shape.segments().search(
        window, [&](Point from, Point to, std::uint32_t /*part*/) { return visit(from, to); });
  }
  return std::ranges::any_of(shape.view().points(), [&](Point point) {
    return window.contains(point.x, point.y) && visit(point, point);
  });
}

inline bool area_covers(Shape& shape, Point place) {
  return shape.dimension() == 2 && shape.locate(place) != Location::exterior;
}

/// Holds all that is within the margin of the box.
Box with_margin(const Box& box, double margin_m);

/// Calls `visit(degrees)` for each whole turn that brings some of the box onto the map.
template <class Visit>
void for_each_turn(const Box& box, const Visit& visit) {
  if (box.min_x <= 180 && box.max_x >= -180) visit(0.0);
  if (box.min_x <= -180) visit(360.0);
  if (box.max_x >= 180) visit(-360.0);
}

inline Box turned(const Box& box, double degrees) {
  return {box.min_x + degrees, box.min_y, box.max_x + degrees, box.max_y};
}

/// The part of the step from `a` to `b` that is within the margin of the edge from `c` to `d`.
std::optional<Shares> near_edge(Point a, Point b, Point c, Point d, double margin_m);

/// Of the zones within the margin the nearest, and of equals the first.
std::optional<std::size_t> nearest_zone(const ZoneIndex& zones, Point place, double margin_m);

}  // namespace geoshard
