#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "geoshard/box.hpp"
#include "movement/tracks/track.hpp"

namespace geoshard {

/// Of the straight steps between the fixes. It has all longitudes if one crosses the antimeridian.
Box box_of_steps(std::span<const Fix> fixes);

/// Bounds on the distance between a place in one box and a place in another, both within an extent.
class DistanceBounds {
 public:
  explicit DistanceBounds(const Box& extent);

  /// No offset in degrees is shorter on the ground than these say, or longer.
  double least_m2(Point offset) const {
    return squared({offset.x * least_m_.x, offset.y * least_m_.y});
  }
  double most_m2(Point offset) const {
    return squared({offset.x * most_m_.x, offset.y * most_m_.y});
  }
  Point least_degree_m() const { return least_m_; }

  double least_m2(const Box& a, const Box& b) const {
    const double gap = std::max(a.min_x - b.max_x, b.min_x - a.max_x);
    const double span = std::max(a.max_x - b.min_x, b.max_x - a.min_x);
    return least_m2({std::max(0.0, std::min(gap, 360 - span)),
                     std::max({0.0, a.min_y - b.max_y, b.min_y - a.max_y})});
  }

  double most_m2(const Box& a, const Box& b) const {
    const double gap = std::max(a.min_x - b.max_x, b.min_x - a.max_x);
    const double span = std::max(a.max_x - b.min_x, b.max_x - a.min_x);
    return most_m2({std::min(span, 360 - gap), std::max(a.max_y - b.min_y, b.max_y - a.min_y)});
  }

 private:
  static double squared(Point way) { return (way.x * way.x) + (way.y * way.y); }

  Point least_m_;  // In a degree.
  Point most_m_;
};

/// Boxes round the steps of ranges of fixes, round their halves, and so on.
class StepTrees {
 public:
  struct Node {
    std::size_t index = 0;
    FixRange fixes;

    bool is_leaf() const { return fixes.last - fixes.first <= leaf_steps; }
  };

  explicit StepTrees(Job& job, std::uint64_t shares = 16) : entries_(job, shares) {}

  void clear() { entries_.clear(); }

  /// Returns its root.
  Node add(const Track& track, FixRange fixes);

  const Box& box(const Node& node) const { return entries_[node.index].box; }

  /// The two share a fix.
  static Node first_half(const Node& node) {
    return {node.index + 1, {node.fixes.first, middle_of(node.fixes)}};
  }
  Node second_half(const Node& node) const {
    return {entries_[node.index].second_half, {middle_of(node.fixes), node.fixes.last}};
  }

 private:
  static constexpr std::size_t leaf_steps = 8;

  struct Entry {
    Box box;
    std::size_t second_half = 0;
  };

  static std::size_t middle_of(FixRange fixes) { return (fixes.first + fixes.last) / 2; }

  ScratchArray<Entry> entries_;
};

}  // namespace geoshard
