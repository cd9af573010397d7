#pragma once

#include <cstdint>

#include "core/bytes.hpp"

// Eight digits at once: a word holds one in each byte, the first in the lowest.

namespace geoshard {

inline std::uint64_t digits_at(const char* text) {
  return load<std::uint64_t>(text) ^ 0x3030303030303030;
}

/// The top bit of the first byte that is no digit, and maybe those of later ones.
[[gnu::always_inline]] inline std::uint64_t non_digits(std::uint64_t digits) {
  return ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
}

/// Joins neighbouring digits, then pairs, then fours.
[[gnu::always_inline]] inline std::uint64_t value_of_digits(std::uint64_t digits) {
  digits = ((digits * 10) + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = ((digits * 100) + (digits >> 16)) & 0x0000ffff0000ffff;
  return ((digits * 10'000) + (digits >> 32)) & 0xffffffff;
}

}  // namespace geoshard
