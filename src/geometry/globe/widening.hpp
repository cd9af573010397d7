#pragma once

#include "geoshard/box.hpp"

namespace geoshard {

// Boxes that hold every point within a distance of another box, whatever the rounding. Distances
// are 0 or more, and may be infinite; the boxes stay finite.

/// `distance` is in the unit of the coordinates.
Box widened(const Box& box, double distance);

/// For a box in degrees, by geodesics on WGS84. Its longitudes are not wrapped; near a pole they
/// are all there are.
Box widened_on_ground(const Box& box, double distance_m);

/// A box in degrees that reaches the antimeridian goes on at the map's other side, so one box can
/// hold it only by taking all longitudes.
inline Box round_the_globe(const Box& box) {
  return box.min_x <= -180 || box.max_x >= 180 ? Box{-180, box.min_y, 180, box.max_y} : box;
}

}  // namespace geoshard
