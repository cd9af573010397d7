#pragma once

#include <cstdint>
#include <vector>

#include "geometry/shape.hpp"

namespace geoshard {

/// Any geometry taken as the union of its members, which may overlap and differ in dimension.
struct Mixture {
  /// A point member or the end of a line.
  struct Stop {
    Point at;
    bool is_boundary;  ///< An odd number of lines end here.
  };

  /// `whole` must outlast it.
  explicit Mixture(Shape& whole);

  /// -1 if it has no such points.
  int dimension() const;
  int boundary_dimension() const;

  std::size_t memory_bytes() const;

  GeometryView view;
  const SegmentTree* segments = nullptr;  ///< Null if it has only points.
  std::vector<Stop> stops;                ///< Distinct and sorted by `precedes`.
  BoxTree polygons;
  std::vector<std::uint32_t> polygon_of_part;  ///< For a ring, its leaf in `polygons`.
  Box area_box;
  Box path_box;      ///< Around the area and the lines that have length.
  Box boundary_box;  ///< Around the stops that are boundaries.
};

}  // namespace geoshard
