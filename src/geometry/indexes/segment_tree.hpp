#pragma once

#include <cstdint>
#include <vector>

#include "geometry/geometry.hpp"
#include "geometry/indexes/box_tree.hpp"

namespace geoshard {

/// A few consecutive segments of one part. A segment is numbered by its first point.
struct Chain {
  static constexpr std::uint32_t most_segments = 8;

  std::uint32_t begin;
  std::uint32_t end;  ///< One past its last segment, and so its last point.
  std::uint32_t part;
};

struct SegmentId {
  std::uint32_t index;  ///< Of its first point.
  std::uint32_t part;
};

/// The segments of a geometry's lines and rings, as a BoxTree whose leaves are chains. The chains
/// of a part follow each other. The tree depends on the geometry alone.
class SegmentTree {
 public:
  void build(GeometryView geometry);
  void clear() { boxes_.clear(); }
  bool empty() const { return boxes_.empty(); }

  const BoxTree& boxes() const { return boxes_; }
  const Box& box() const { return boxes_.box(boxes_.root()); }
  const Point* points_of(SegmentId id) const { return points_ + id.index; }
  const Chain& chain(std::uint32_t leaf) const { return chains_[leaf]; }

  /// Calls `visit(id)` for the segments whose boxes meet the window, as BoxTree::search.
  template <class Visit>
  bool search_ids(const Box& window, const Visit& visit) const {
    return boxes_.search(window, [&](std::uint32_t leaf) {
      const Chain& found = chains_[leaf];
      for (std::size_t i = found.begin; i < found.end; ++i) {
        if (boxes_meet(box_of(points_[i], points_[i + 1]), window) &&
            visit(SegmentId{static_cast<std::uint32_t>(i), found.part})) {
          return true;
        }
      }
      return false;
    });
  }

  /// The same with `visit(from, to, part)`.
  template <class Visit>
  bool search(const Box& window, const Visit& visit) const {
    return search_ids(window, [&](SegmentId id) {
      return visit(points_[id.index], points_[id.index + 1], id.part);
    });
  }

  std::size_t memory_bytes() const {
    return boxes_.memory_bytes() + chains_.capacity() * sizeof(Chain);
  }

 private:
  void add_part(GeometryView geometry, std::uint32_t part);

  const Point* points_ = nullptr;
  std::vector<Chain> chains_;
  BoxTree boxes_;
};

}  // namespace geoshard
