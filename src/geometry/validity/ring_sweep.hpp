#pragma once

#include <optional>

#include "geometry/geometry.hpp"

namespace geoshard {

struct Flaw {
  const char* kind;
  Point at;
};

/// The first flaw that a sweep along x meets in polygons that must not overlap, in n log n time.
/// Each ring must have three corners or more, and no point twice in a row.
std::optional<Flaw> sweep_rings(GeometryView area);

}  // namespace geoshard
