#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "geometry/geometry.hpp"

namespace geoshard {

/// Both coordinates in one vector register, which the compiler does not find by itself.
using PackedXy = double __attribute__((vector_size(sizeof(Point))));

/// As Box::meets, but with one branch instead of four that cannot be predicted.
inline bool boxes_meet(const Box& a, const Box& b) {
  const auto both = (PackedXy{a.min_x, a.min_y} <= PackedXy{b.max_x, b.max_y}) &
                    (PackedXy{b.min_x, b.min_y} <= PackedXy{a.max_x, a.max_y});
#ifdef __SSE2__
  return _mm_movemask_pd(std::bit_cast<__m128d>(both)) == 3;
#else
  return (both[0] & both[1]) != 0;
#endif
}

inline Box box_of(Point point) { return {point.x, point.y, point.x, point.y}; }

inline Box box_of(const Point& a, const Point& b) {
  const auto from = std::bit_cast<PackedXy>(a);
  const auto to = std::bit_cast<PackedXy>(b);
  const PackedXy least = from < to ? from : to;
  const PackedXy greatest = from > to ? from : to;
  return {least[0], least[1], greatest[0], greatest[1]};
}

/// Of at least one point.
inline Box box_around(std::span<const Point> points) {
  auto least = std::bit_cast<PackedXy>(points[0]);
  PackedXy greatest = least;
  for (const Point& point : points.subspan(1)) {
    const auto next = std::bit_cast<PackedXy>(point);
    least = least < next ? least : next;
    greatest = greatest > next ? greatest : next;
  }
  return {least[0], least[1], greatest[0], greatest[1]};
}

inline Box common_box(const Box& a, const Box& b) {
  return {std::max(a.min_x, b.min_x), std::max(a.min_y, b.min_y), std::min(a.max_x, b.max_x),
          std::min(a.max_y, b.max_y)};
}

inline bool box_covers(const Box& outer, const Box& inner) {
  return outer.contains(inner.min_x, inner.min_y) && outer.contains(inner.max_x, inner.max_y);
}

/// The positions of the points in an order that keeps near ones together.
std::vector<std::uint32_t> spatial_order(std::span<const Point> points);

/// A packed hierarchy over boxes, each node around the next four of the level below. Boxes that
/// follow each other should lie near each other. A search ends when its `visit` returns true, and
/// then returns true itself.
class BoxTree {
 public:
  struct Node {
    std::uint32_t level;  ///< 0 for a leaf.
    std::uint32_t index;  ///< Within its level.
  };

  /// The indexes from `begin` up to but without `end`.
  struct Range {
    std::uint32_t begin;
    std::uint32_t end;
  };

  void clear() { boxes_.clear(); }
  bool empty() const { return boxes_.empty(); }
  void reserve(std::size_t leaves) {
    boxes_.reserve(leaves + leaves / (fan_out - 1) + most_levels + fan_out);
  }
  void add_leaf(const Box& box) { boxes_.push_back(box); }

  /// Builds the levels above the leaves.
  void finish();

  Node root() const { return {top_level_, 0}; }
  const Box& box(Node node) const { return boxes_[level_begin_[node.level] + node.index]; }

  Range children(Node node) const {
    const std::uint32_t below = level_begin_[node.level] - level_begin_[node.level - 1];
    return {node.index * fan_out, std::min((node.index + 1) * fan_out, below)};
  }

  Range leaves(Node node) const {
    const std::uint32_t shift = fan_out_bits * node.level;
    return {node.index << shift, std::min((node.index + 1) << shift, level_begin_[1])};
  }

  /// Calls `visit(leaf)` for the leaves that meet the window.
  template <class Visit>
  bool search(const Box& window, const Visit& visit) const {
    if (empty() || !boxes_meet(box(root()), window)) return false;
    // Four bits a level tell the nodes that are still to be visited. The lowest are for `first` and
    // its siblings. So going up by several levels is one shift, where returns would be
    // mispredicted.
    Node first = root();
    for (std::uint64_t pending = 1; pending != 0;) {
      const auto up = static_cast<std::uint32_t>(std::countr_zero(pending)) / fan_out;
      pending >>= up * fan_out;
      first = {first.level + up, (first.index >> (up * fan_out_bits)) & ~(fan_out - 1)};
      const Node node{first.level, first.index + std::countr_zero(pending)};
      pending &= pending - 1;
      if (node.level > 0) {
        pending = (pending << fan_out) | children_that_meet(node, window);
        first = {node.level - 1, node.index * fan_out};
      } else if (visit(node.index)) {
        return true;
      }
    }
    return false;
  }

  /// Calls `visit(leaf, other_leaf)` for the leaves of the two trees that meet, but for those under
  /// two nodes above the leaves for which `skips(node, other_node)`.
  template <class Visit, class Skips>
  bool search_pairs(const BoxTree& other, const Visit& visit, const Skips& skips) const {
    return !empty() && !other.empty() && boxes_meet(box(root()), other.box(other.root())) &&
           pairs_below(root(), other, other.root(), visit, skips);
  }

  std::size_t memory_bytes() const { return boxes_.capacity() * sizeof(Box); }

 private:
  static constexpr std::uint32_t fan_out_bits = 2;
  static constexpr std::uint32_t fan_out = 1U << fan_out_bits;
  static constexpr std::uint32_t most_levels = 32 / fan_out_bits + 1;

  /// A bit for each.
  unsigned children_that_meet(Node node, const Box& window) const {
    const Range range = children(node);
    const Box* const first = &box({node.level - 1, range.begin});
    unsigned met = 0;
#pragma GCC unroll 4
    for (std::uint32_t i = 0; i < fan_out; ++i) met |= unsigned{boxes_meet(first[i], window)} << i;
    return met & ((1U << (range.end - range.begin)) - 1);
  }

  /// Calls `visit(child)` for the children that meet the window.
  template <class Visit>
  bool search_children(Node node, const Box& window, const Visit& visit) const {
    for (unsigned met = children_that_meet(node, window); met != 0; met &= met - 1) {
      if (visit(Node{node.level - 1, (node.index * fan_out) + std::countr_zero(met)})) return true;
    }
    return false;
  }

  template <class Visit, class Skips>
  bool pairs_below(Node mine, const BoxTree& other, Node theirs, const Visit& visit,
                   const Skips& skips) const {
    if (mine.level < theirs.level) {
      return other.search_children(theirs, box(mine), [&](Node child) {
        return pairs_below(mine, other, child, visit, skips);
      });
    }
    if (mine.level == 0) return visit(mine.index, theirs.index);
    return !skips(mine, theirs) && search_children(mine, other.box(theirs), [&](Node child) {
      return pairs_below(child, other, theirs, visit, skips);
    });
  }

  std::vector<Box> boxes_;  ///< Level after level, the leaves first.
  std::array<std::uint32_t, most_levels + 1> level_begin_{};
  std::uint32_t top_level_ = 0;
};

}  // namespace geoshard
