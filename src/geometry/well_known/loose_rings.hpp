#pragma once

#include <string>
#include <vector>

#include "geometry/geometry.hpp"

namespace geoshard {

/// The rings of a polygon in Esri's formats, which do not say whose hole a ring is.
using LooseRings = std::vector<std::vector<Point>>;

/// Appends the WKB. Clockwise rings are shells, and each other one is a hole in the smallest shell
/// around it. One that lies in no shell is a shell drawn the wrong way round.
void append_esri_polygon(std::string& wkb, const LooseRings& rings);

/// For a polygon that was put together as if the Earth were flat, and so lost the holes of a ring
/// that jumps at the antimeridian. Replaces the WKB if that is so.
void restore_holes_across_antimeridian(std::string& wkb);

}  // namespace geoshard
