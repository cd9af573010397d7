#pragma once

#include <array>
#include <cstdint>
#include <tuple>

#include "movement/piece.hpp"

namespace geoshard::encounters {

/// Where two objects were nearest. Distances count in micrometres, so that rounding breaks no tie.
struct Closest {
  std::int64_t distance_um = INT64_MAX;
  std::int64_t time_us = 0;
  Point midpoint;

  bool operator<(const Closest& other) const {
    return std::tie(distance_um, time_us, midpoint.x, midpoint.y) <
           std::tie(other.distance_um, other.time_us, other.midpoint.x, other.midpoint.y);
  }
};

/// A time in which two objects are within the distance. All its figures follow from the two tracks
/// alone, so meetings that overlap or repeat each other can be joined in any order.
struct Meeting {
  struct End {
    std::int64_t time_us = 0;
    std::array<double, 2> travelled_m{};
  };

  End start;
  End end;
  Closest closest;
  std::array<Bytes, 2> texts;  ///< Of each object's latest fix at the start.
};

}  // namespace geoshard::encounters
