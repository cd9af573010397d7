#pragma once

#include "geometry/measure.hpp"

// A piece holds a stretch or a point once, however often its shape comes back to it. These measure
// whole shapes in the same way.

namespace geoshard::overlay {

/// Of a shape that is not cut. It finds only edges and points that recur exactly, since the time to
/// find all overlaps would grow with a line's crossings.
double size_as_piece(const Measure& measure, GeometryView shape);

/// What the pieces of a shape that is cut add up to.
double size_of_all_pieces(const Measure& measure, GeometryView shape);

}  // namespace geoshard::overlay
