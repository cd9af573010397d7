#pragma once

#include "core/function_ref.hpp"
#include "geometry/shape.hpp"

namespace geoshard {

/// Visits at least the pairs of a segment of each shape that overlap, or would within rounding,
/// until `visit` returns true. It indexes the segments by the lines that they lie on, so its time
/// does not grow with the number of crossings, as that of a search by boxes does.
void search_collinear(const SegmentTree& a, const SegmentTree& b,
                      FunctionRef<bool(SegmentId, SegmentId)> visit);

/// False for coordinates so large that intercepts would overflow.
bool can_search_collinear(const SegmentTree& a, const SegmentTree& b);

/// Whether every segment of `shape` lies within the union of the segments of `lines`.
bool segments_lie_on(Shape& shape, Shape& lines);

}  // namespace geoshard
