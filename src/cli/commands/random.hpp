#pragma once

#include <cstdint>

#include "core/hash.hpp"
#include "geometry/geometry.hpp"

namespace geoshard {

/// SplitMix64: the standard distributions differ from one library to the next.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }
  std::int64_t below(std::uint64_t count) {
    return static_cast<std::int64_t>(place_of(next(), count));
  }

  Point near(Point centre, double spread) {
    return {centre.x + (spread * offset()), centre.y + (spread * offset())};
  }

 private:
  /// Between -1 and 1, and most often near 0.
  double offset() { return static_cast<double>(below(1'000'000) + below(1'000'000)) / 1e6 - 1; }

  std::uint64_t state_;
};

}  // namespace geoshard
