#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "geometry/geometry.hpp"
#include "geometry/globe/crs.hpp"

namespace geoshard {

struct Stroke {
  Part::Kind kind = Part::Kind::point;
  std::vector<Point> points;  ///< At least one.
};

/// A shape that is only to be looked at, so it need not be valid.
using Sketch = std::vector<Stroke>;

Sketch sketch_of(GeometryView geometry);

std::size_t count_vertices(const Sketch& sketch);

/// Without the details below `tolerance`. The first stroke stays, with at most four points if it
/// is smaller than that.
Sketch simplified(const Sketch& sketch, double tolerance);

/// Sketches shapes in WGS84, or as they are if their system is unknown or not of this earth.
class Sketcher {
 public:
  explicit Sketcher(const std::string& crs);

  /// Empty if the shape has no place in WGS84.
  Sketch of(GeometryView geometry);

 private:
  std::unique_ptr<Reprojection> to_degrees_;
  GeometryBuilder builder_;
};

}  // namespace geoshard
