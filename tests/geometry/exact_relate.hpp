#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "geometry/members.hpp"
#include "geometry/relate/matrix.hpp"
#include "geometry/scenes.hpp"

/// The DE-9IM matrix straight from its definition, in integers, for valid Lattice geometries of up
/// to 6 units a side, and for collections of them. It cuts every segment wherever anything meets
/// it, and locates each cut, the middle of each piece and a point just off either side of that. It
/// shares no code with the kernel.
namespace geoshard::test::exact {

/// The point (x / w, y / w), with w positive.
struct Spot {
  std::int64_t x;
  std::int64_t y;
  std::int64_t w = 1;

  bool operator==(const Spot& other) const {
    __extension__ using Wide = __int128;
    return Wide{x} * other.w == Wide{other.x} * w && Wide{y} * other.w == Wide{other.y} * w;
  }
};

/// Between whole points. A point is a segment of no length.
struct Segment {
  Spot from;
  Spot to;

  std::int64_t dx() const { return to.x - from.x; }
  std::int64_t dy() const { return to.y - from.y; }

  std::int64_t side_of(const Spot& p) const {
    return dx() * (p.y - from.y * p.w) - dy() * (p.x - from.x * p.w);
  }

  bool holds(const Spot& p) const {
    return side_of(p) == 0 && std::min(from.x, to.x) * p.w <= p.x &&
           p.x <= std::max(from.x, to.x) * p.w && std::min(from.y, to.y) * p.w <= p.y &&
           p.y <= std::max(from.y, to.y) * p.w;
  }
};

using Segments = std::vector<Segment>;

inline bool any_holds(const Segments& segments, const Spot& p) {
  return std::ranges::any_of(segments, [&](const Segment& s) { return s.holds(p); });
}

/// How often the rings wind round a point that is not on them, anticlockwise.
inline int winding_of(const Segments& rings, const Spot& p) {
  int winding = 0;
  for (const Segment& s : rings) {
    if ((s.from.y * p.w > p.y) != (s.to.y * p.w > p.y) && (s.side_of(p) > 0) == (s.dy() > 0)) {
      winding += s.dy() > 0 ? 1 : -1;
    }
  }
  return winding;
}

inline void add_segments(Segments& segments, std::span<const Point> points) {
  const auto whole = [](Point p) {
    return Spot{std::llround(p.x / Lattice::finest_step), std::llround(p.y / Lattice::finest_step)};
  };
  for (std::size_t i = 1; i < points.size(); ++i) {
    segments.push_back({whole(points[i - 1]), whole(points[i])});
  }
  if (points.size() == 1) segments.push_back({whole(points[0]), whole(points[0])});
}

class Figure {
 public:
  explicit Figure(GeometryView geometry) {
    for_each_member(geometry, [&](const Member& member) {
      Segments own;
      for (std::size_t part = member.begin; part < member.end; ++part) {
        add_segments(own, geometry.points_of(part));
      }
      segments.insert(segments.end(), own.begin(), own.end());
      if (member.type != GeometryType::polygon) {
        ends_.insert(ends_.end(), {own.front().from, own.back().to});
      } else if (geometry.type() == GeometryType::collection || areas_.empty()) {
        areas_.push_back(own);
      } else {
        areas_[0].insert(areas_[0].end(), own.begin(), own.end());
      }
    });
  }

  /// Of a point that is on no ring.
  bool has_in_area(const Spot& p) const {
    return std::ranges::any_of(areas_, [&](auto& rings) { return winding_of(rings, p) % 2 != 0; });
  }

  /// A point of a ring is interior if other polygons lie all round it, which the caller must know.
  Location locate(const Spot& p, bool is_surrounded = false) const {
    if (std::ranges::any_of(areas_, [&](const Segments& rings) { return any_holds(rings, p); })) {
      return is_surrounded ? Location::interior : Location::boundary;
    }
    if (has_in_area(p)) return Location::interior;
    if (!any_holds(segments, p)) return Location::exterior;
    return std::ranges::count(ends_, p) % 2 == 1 ? Location::boundary : Location::interior;
  }

  Segments segments;

 private:
  std::vector<Segments> areas_;
  std::vector<Spot> ends_;
};

/// The points of a segment where the others end or cross it, in order and once each.
inline std::vector<Spot> cuts_of(const Segment& segment, const std::vector<Segment>& others) {
  std::vector<Spot> cuts;
  for (const Segment& other : others) {
    for (const Spot& end : {other.from, other.to}) {
      if (segment.holds(end)) cuts.push_back(end);
    }
    const std::int64_t from = other.side_of(segment.from);
    const std::int64_t to = other.side_of(segment.to);
    if (from * to >= 0) continue;
    const std::int64_t w = std::abs(from - to);
    const Spot crossing{segment.from.x * w + segment.dx() * std::abs(from),
                        segment.from.y * w + segment.dy() * std::abs(from), w};
    if (other.holds(crossing)) cuts.push_back(crossing);
  }
  const auto less = [](const Spot& p, const Spot& q) {
    return std::pair(p.x * q.w, p.y * q.w) < std::pair(q.x * p.w, q.y * p.w);
  };
  std::ranges::sort(cuts, less);
  const auto repeats = std::ranges::unique(cuts, [&](auto& p, auto& q) { return !less(p, q); });
  cuts.erase(repeats.begin(), repeats.end());
  return cuts;
}

inline Matrix relate(GeometryView first, GeometryView second) {
  const Figure a(first);
  const Figure b(second);
  std::vector<Segment> all = a.segments;
  all.insert(all.end(), b.segments.begin(), b.segments.end());

  Matrix matrix;
  std::vector<Spot> nodes;
  std::vector<Spot> open_in_a;  // Nodes with a face that is not in the area.
  std::vector<Spot> open_in_b;
  for (const Segment& segment : all) {
    const std::vector<Spot> cuts = cuts_of(segment, all);
    nodes.insert(nodes.end(), cuts.begin(), cuts.end());
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      const Spot& p = cuts[i - 1];
      const Spot& q = cuts[i];
      // No segment is longer than 68 steps, so one that misses the middle misses it by at least
      // 1 / (68 w). With 68 * 68 < zoom, the points beside the middle are nearer than that.
      constexpr std::int64_t zoom = 8192;
      const Spot middle{(p.x * q.w + q.x * p.w) * zoom, (p.y * q.w + q.y * p.w) * zoom,
                        2 * p.w * q.w * zoom};
      const Spot left{middle.x - segment.dy(), middle.y + segment.dx(), middle.w};
      const Spot right{middle.x + segment.dy(), middle.y - segment.dx(), middle.w};
      const auto locate_piece = [&](const Figure& figure, std::vector<Spot>& open) {
        const bool is_surrounded = figure.has_in_area(left) && figure.has_in_area(right);
        if (!is_surrounded) open.insert(open.end(), {p, q});
        return figure.locate(middle, is_surrounded);
      };
      matrix.raise(locate_piece(a, open_in_a), locate_piece(b, open_in_b), 1);
      for (const Spot& beside : {left, right}) matrix.raise(a.locate(beside), b.locate(beside), 2);
    }
  }
  for (const Spot& node : nodes) {
    matrix.raise(a.locate(node, std::ranges::count(open_in_a, node) == 0),
                 b.locate(node, std::ranges::count(open_in_b, node) == 0), 0);
  }
  return matrix;
}

}  // namespace geoshard::test::exact
