#pragma once

#include <cmath>

namespace geoshard {

// For boxes that are stored as floats, and must still hold their shapes.

inline float float_at_most(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? std::nextafter(nearest, -INFINITY) : nearest;
}

inline float float_at_least(double value) { return -float_at_most(-value); }

}  // namespace geoshard
