#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace geoshard {

/// Of an even number of values, the mean of the middle two. It reorders them; there is at least
/// one.
inline double median_of(std::span<std::int64_t> values) {
  const auto upper = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), upper, values.end());
  const std::int64_t lower =
      values.size() % 2 == 1 ? *upper : *std::max_element(values.begin(), upper);
  return (static_cast<double>(lower) + static_cast<double>(*upper)) / 2;
}

}  // namespace geoshard
