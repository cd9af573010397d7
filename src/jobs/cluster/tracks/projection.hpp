#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "geometry/geometry.hpp"
#include "jobs/cluster/tracks/fix.hpp"

namespace geoshard::cluster {

constexpr double mercator_latitude_limit = 85.06;
constexpr double radians_per_degree = std::numbers::pi / 180;

/// The floor of `value + 0.5`, without the library call that portable x86-64 needs for it.
inline std::int32_t nearest_metre(double value) {
  const double raised = value + 0.5;
  const auto truncated = static_cast<std::int32_t>(raised);
  return truncated - (raised < truncated ? 1 : 0);
}

inline double mercator_y(double lat) {
  return earth_radius_m * std::log(std::tan(std::numbers::pi / 4 + lat * radians_per_degree / 2));
}

/// In degrees, to the metre that the fix has kept.
inline Point degrees_of(const Fix& fix) {
  return {fix.x / earth_radius_m / radians_per_degree,
          std::atan(std::sinh(fix.y / earth_radius_m)) / radians_per_degree};
}

/// Web Mercator in whole metres, always as `mercator_y` rounds.
///
/// Near an anchor latitude, y comes from its Taylor series, which is good to 0.2 mm there at any
/// latitude. The series only decides values that are well clear of a rounding boundary.
class Projection {
 public:
  static std::int32_t x_of(double lon) {
    return nearest_metre(earth_radius_m * (lon * radians_per_degree));
  }

  std::int32_t y_of(double lat) {
    const double step = (lat - anchor_lat_) * radians_per_degree;
    if (std::abs(step) > greatest_step_) {
      // Scattered rows would pay for a new anchor each, and never use it.
      if (++misses_ % 8 == 0) move_anchor(lat);
      return nearest_metre(mercator_y(lat));
    }
    const double y = anchor_y_ + step * (first_ + step * (second_ + step * third_));
    const std::int32_t rounded = nearest_metre(y);
    return std::abs(y - rounded) < 0.499 ? rounded : nearest_metre(mercator_y(lat));
  }

 private:
  void move_anchor(double lat) {
    const double secant = 1 / std::cos(lat * radians_per_degree);
    const double tangent = std::tan(lat * radians_per_degree);
    anchor_lat_ = lat;
    anchor_y_ = mercator_y(lat);
    first_ = earth_radius_m * secant;
    second_ = first_ * tangent / 2;
    third_ = first_ * (tangent * tangent + secant * secant) / 6;
    greatest_step_ = 0.003 / secant;  // The next term is below radius * (step * secant)^4 / 4.
  }

  double anchor_lat_ = 0;
  double anchor_y_ = 0;
  double first_ = 0;
  double second_ = 0;
  double third_ = 0;
  double greatest_step_ = -1;
  unsigned misses_ = 0;
};

}  // namespace geoshard::cluster
