#pragma once

#include <array>
#include <vector>

#include "geometry/geometry.hpp"
#include "geometry/relate/matrix.hpp"

namespace geoshard {

/// What a shape of the map has on the seam, from both sides. That is a matter of latitudes alone,
/// so nothing is rounded.
class SeamTrace {
 public:
  /// Of points, lines or polygons, but no collection.
  SeamTrace(GeometryView geometry, int dimension);

  /// Adds how the two meet on the seam.
  static void relate(const SeamTrace& first, const SeamTrace& second, Matrix& matrix);

 private:
  /// The edges along one side of the map, by their ends in rising order.
  struct Stretches {
    std::vector<double> souths;
    std::vector<double> norths;

    bool cover(double lat, bool northwards) const;
  };

  Location beside(double lat, bool northwards) const;
  Location at(double lat) const;

  int dimension_;
  std::array<Stretches, 2> sides_;
  std::vector<double> vertices_;
  std::vector<double> ends_;  // Of lines, or of a polygon's edges that leave the seam.
};

}  // namespace geoshard
