#pragma once

#include <optional>

#include "geometry/geometry.hpp"

namespace geoshard {

struct Flaw {
  const char* kind;
  Point at;
};

/// A flaw that a sweep along x finds in polygons that must not overlap, in n log n time.
/// Each ring must have three corners or more, and no point twice in a row.
std::optional<Flaw> sweep_rings(GeometryView area);

}  // namespace geoshard
