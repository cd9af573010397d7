#pragma once

#include <span>

#include "geometry/geometry.hpp"

namespace geoshard {

/// The mean latitude, and the direction of the longitudes' mean unit vector, to seven decimals.
/// Give the places in an order that does not depend on the ranks.
class Centre {
 public:
  void add(Point place);
  Point place() const;

 private:
  double count_ = 0;
  double lat_sum_ = 0;
  Point direction_;
};

/// The same over the distinct places, which it sorts.
Point centre_of_distinct(std::span<Point> places);

}  // namespace geoshard
