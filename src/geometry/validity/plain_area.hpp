#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "geometry/geometry.hpp"
#include "geometry/indexes/box_tree.hpp"

namespace geoshard {

/// Proves, in a few nanoseconds a vertex, what holds for nearly all valid areas: that no ring meets
/// itself or another, and that they nest as they should. One area after another in the same memory.
class PlainAreaProof {
 public:
  /// Of the polygons in the parts from `begin` up to `end`. False proves nothing: rings may touch,
  /// a point may be repeated, or the proof would have taken more than linear time.
  bool holds(GeometryView geometry, std::size_t begin, std::size_t end);

 private:
  using Lanes = float __attribute__((vector_size(16)));

  /// The boxes of four segments that follow each other, or of four groups of the level below.
  /// Rounding keeps the order of coordinates, so boxes that meet still do in single precision.
  struct Group {
    Lanes min_x, min_y, max_x, max_y;
  };

  struct Ring {
    const Point* points;
    std::uint32_t segments;
    std::uint32_t shell;        ///< Of its polygon, in `rings_`.
    std::uint32_t first_level;  ///< In `levels_`.
    std::uint32_t top_level;    ///< Has one group.
  };

  /// A group of a ring.
  struct Node {
    std::uint32_t level;
    std::uint32_t index;
  };

  const Group& group(const Ring& ring, Node node) const {
    return groups_[levels_[ring.first_level + node.level] + node.index];
  }

  void add_ring(std::span<const Point> points, std::uint32_t shell);
  bool is_simple(const Ring& ring);
  bool are_apart(const Ring& a, Node in_a, const Ring& b, Node in_b);
  bool hits_are_apart(unsigned hits, const Ring& a, Node in_a, const Ring& b, Node in_b);
  bool rings_are_apart_and_nest();
  bool surrounds(const Ring& ring, Node node, Point point);

  Point origin_;
  std::int64_t steps_left_ = 0;
  std::vector<Ring> rings_;
  std::vector<std::uint32_t> levels_;  ///< Where each begins in `groups_`.
  std::vector<Group> groups_;          ///< Only grows; the first `used_groups_` count.
  std::uint32_t used_groups_ = 0;
  BoxTree ring_tree_;
};

}  // namespace geoshard
