#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "jobs/cluster/links/links.hpp"

namespace geoshard::cluster {

/// A segment within one time slice: the owner's rank above a number that counts up on that rank.
/// Nodes compare as their segments' keys do, and then as their slices.
using Node = std::uint64_t;

constexpr int node_index_bits = 40;

constexpr Node make_node(int rank, std::uint64_t index) {
  return static_cast<Node>(rank) << node_index_bits | index;
}
constexpr int owner_of(Node node) { return static_cast<int>(node >> node_index_bits); }
constexpr std::uint64_t index_of(Node node) { return node & ((Node{1} << node_index_bits) - 1); }

/// A piece of a trajectory between two cuts.
struct Segment {
  Node node = 0;  ///< In its first slice; it also stands for the segment as a whole.
  std::int64_t vote = 0;
  std::uint32_t first = 0;  ///< The index of its first point.
  std::uint32_t points = 0;
  std::uint32_t first_slice = 0;
  std::uint32_t last_slice = 0;

  Node node_in(std::uint32_t slice) const { return node + (slice - first_slice); }
  Node last_node() const { return node_in(last_slice); }
};

/// Of consecutive segments of one trajectory, the one that holds a point.
inline const Segment* segment_at(std::span<const Segment> segments, std::uint32_t point) {
  return &*(std::ranges::upper_bound(segments, point, {}, &Segment::first) - 1);
}

inline std::span<const Segment> segments_holding(std::span<const Segment> segments,
                                                 IndexRange points) {
  return {segment_at(segments, points.first), segment_at(segments, points.last) + 1};
}

}  // namespace geoshard::cluster
