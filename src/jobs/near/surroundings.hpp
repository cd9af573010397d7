#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geometry/indexes/raster.hpp"

namespace geoshard::near {

/// A raster of the places within a radius of some boxes, or more. It rules a point out at a glance.
class Surroundings {
 public:
  /// Holds every place.
  Surroundings() = default;

  /// The same if marking them would take more than `most_steps`.
  Surroundings(std::span<const Box> boxes, double radius, bool on_ground, std::size_t most_steps);

  bool may_hold(Point place) const {
    if (marks_.empty()) return true;
    const std::size_t cell = raster_.cell_of(place);
    return ((marks_[cell / 64] >> (cell % 64)) & 1) != 0;
  }

 private:
  Raster raster_;
  std::vector<std::uint64_t> marks_;
};

}  // namespace geoshard::near
