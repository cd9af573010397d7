#include "geometry/shape.hpp"

#include <algorithm>

#include "geometry/members.hpp"
#include "geometry/orientation.hpp"
#include "geometry/validity.hpp"

namespace geoshard {
namespace {

/// The position of the first point in the order of `precedes`.
std::size_t first_corner(std::span<const Point> ring) {
  std::size_t corner = 0;
  Point least = ring[0];
  for (std::size_t i = 1; i < ring.size(); ++i) {
    if (ring[i].x <= least.x && precedes(ring[i], least)) least = ring[corner = i];
  }
  return corner;
}

/// The same of the only ring in a tree, without a look at most of its points.
std::size_t first_corner(std::span<const Point> ring, const SegmentTree& tree) {
  Box left_side = tree.box();
  left_side.max_x = left_side.min_x;
  std::size_t corner = 0;
  tree.search_ids(left_side, [&](SegmentId segment) {
    if (precedes(ring[segment.index], ring[corner])) corner = segment.index;
    return false;
  });
  return corner;
}

/// A simple ring is convex at its first corner, and turns there as it does on the whole.
int turn_at(std::span<const Point> ring, std::size_t corner) {
  if (!has_length(ring)) return 0;
  const Point least = ring[corner];
  const auto neighbour = [&](std::size_t step) {
    std::size_t i = corner;
    while (ring[i] == least) i = (i + step) % ring.size();
    return ring[i];
  };
  return orientation(neighbour(ring.size() - 1), least, neighbour(1));
}

}  // namespace

void Shape::reset(GeometryView geometry) {
  view_ = geometry;
  box_ = geometry.box();
  uniform_.reset();
  knows_lone_points_ = false;
  turns_.clear();
  index_.reset(geometry);
}

bool Shape::check_uniform() const {
  if (view_.type() != GeometryType::collection && dimension() != 1) return true;
  const std::span<const Part> parts = view_.parts();
  const bool is_line = dimension() == 1;
  bool has_several_polygons = false;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (std::min(static_cast<int>(parts[part].kind), 2) != dimension()) return false;
    if (is_line && !has_length(view_.points_of(part))) return false;
    if (part > 0 && parts[part].kind == Part::Kind::shell) has_several_polygons = true;
  }
  return !has_several_polygons || is_valid_as_one_area(view_);
}

Location Shape::locate(Point point) {
  if (dimension() == 2) return index_.locate(point);
  if (!box_.contains(point.x, point.y)) return Location::exterior;
  if (dimension() == 0) return has_lone_point(point) ? Location::interior : Location::exterior;
  if (has_lone_point(point)) return Location::boundary;
  const bool on_line = segments().search(box_of(point), [&](Point from, Point to, std::uint32_t) {
    return orientation(from, to, point) == 0;
  });
  return on_line ? Location::interior : Location::exterior;
}

std::span<const Point> Shape::lone_points() {
  if (view_.type() == GeometryType::point) return view_.points();
  if (!knows_lone_points_) find_lone_points();
  return lone_points_;
}

bool Shape::has_lone_point(Point point) {
  return std::ranges::binary_search(lone_points(), point, precedes);
}

void Shape::find_lone_points() {
  const bool is_line = dimension() == 1;
  lone_points_.clear();
  for (std::size_t part = 0; part < view_.parts().size(); ++part) {
    lone_points_.push_back(view_.points_of(part).front());
    if (is_line) lone_points_.push_back(view_.points_of(part).back());
  }
  std::ranges::sort(lone_points_, precedes);
  std::size_t kept = 0;
  for (const Point point : lone_points_) {
    if (kept == 0 || lone_points_[kept - 1] != point) {
      lone_points_[kept++] = point;
    } else if (is_line) {
      --kept;
    }
  }
  lone_points_.resize(kept);
  knows_lone_points_ = true;
}

std::optional<bool> Shape::has_area_on_left(std::uint32_t ring) {
  if (turns_.empty()) turns_.resize(view_.parts().size());
  if (turns_[ring] == 0) {
    const std::span<const Point> closed = view_.points_of(ring);
    const std::span<const Point> points = closed.first(closed.size() - 1);
    turns_[ring] = static_cast<std::int8_t>(turn_at(
        points, turns_.size() == 1 ? first_corner(points, segments()) : first_corner(points)));
  }
  if (turns_[ring] == 0) return std::nullopt;
  return (turns_[ring] > 0) == (view_.parts()[ring].kind == Part::Kind::shell);
}

}  // namespace geoshard
