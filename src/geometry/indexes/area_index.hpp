#pragma once

#include <cstdint>
#include <vector>

#include "geometry/geometry.hpp"
#include "geometry/indexes/segment_tree.hpp"
#include "geometry/relate/matrix.hpp"

namespace geoshard {

/// Locates points in a polygon or multi-polygon, exactly. On an invalid one a point is inside if an
/// odd number of rings surround it. Indexes are built as lookups make them worth their cost, and
/// never change an answer. The viewed block must outlast its use here.
class AreaIndex {
 public:
  explicit AreaIndex(GeometryView area) : area_(area), box_(area.box()) {}

  /// Turns to another geometry in the same memory.
  void reset(GeometryView area);

  Location locate(Point point);

  const SegmentTree& segments() {
    if (segments_.empty()) segments_.build(area_);
    return segments_;
  }

  std::size_t memory_bytes() const { return segments_.memory_bytes() + cells_.capacity(); }

 private:
  enum class Cell : std::uint8_t { unknown, inside, outside, near_boundary };

  Location locate_by_scan(Point point) const;
  Location locate_by_tree(Point point);
  Location locate_by_grid(Point point);
  void make_grid();

  GeometryView area_;
  Box box_;
  std::uint64_t lookups_ = 0;
  SegmentTree segments_;
  std::vector<Cell> cells_;  ///< A square grid over the box, filled in as points fall into it.
  std::uint32_t cells_per_side_ = 0;
  Point cell_size_;
  Point cells_per_unit_;
};

}  // namespace geoshard
