#pragma once

#include "geometry/geometry.hpp"

namespace geoshard {

/// A point well inside a polygon. GEOS's point on the surface will not do where rounding matters:
/// it may lie in a hair-thin spur.
Point inner_point_of(GeometryView polygon);

}  // namespace geoshard
