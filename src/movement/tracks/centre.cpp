#include "movement/tracks/centre.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/globe/ellipsoid.hpp"
#include "geometry/shape.hpp"

namespace geoshard {

void Centre::add(Point place) {
  ++count_;
  lat_sum_ += place.y;
  direction_.x += std::cos(place.x * ellipsoid::radians_per_degree);
  direction_.y += std::sin(place.x * ellipsoid::radians_per_degree);
}

Point Centre::place() const {
  const auto rounded = [](double degrees) { return (std::round(degrees * 1e7) / 1e7) + 0.0; };
  return {rounded(std::atan2(direction_.y, direction_.x) / ellipsoid::radians_per_degree),
          rounded(lat_sum_ / count_)};
}

Point centre_of_distinct(std::span<Point> places) {
  std::ranges::sort(places, precedes);
  Centre centre;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (i == 0 || places[i] != places[i - 1]) centre.add(places[i]);
  }
  return centre.place();
}

}  // namespace geoshard
