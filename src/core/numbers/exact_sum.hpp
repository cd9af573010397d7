#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <forward_list>
#include <iterator>
#include <optional>
#include <tuple>
#include <vector>

namespace geoshard {

/// Adds without rounding, so the order does not matter. See aggregates.hpp.
///
/// Numbers are added in place, in fixed point: those from 2^-14 to 2^52, or if the first is not
/// among them, those of about its size. Any others take memory of their own.
class ExactSum {
 public:
  /// The number must be finite.
  void add(double number) {
    const auto bits = std::bit_cast<std::uint64_t>(number);
    const int height = static_cast<int>((bits >> 52) & 0x7ff) - exponent_bias - least_exponent;
    const auto shift = static_cast<unsigned>(height - (band() * band_bits));
    if (shift > widest_shift) [[unlikely]] {
      add_unusual(number);
      return;
    }
    const auto digits = static_cast<std::int64_t>((bits % leading_one) + leading_one);
    add_in_band(Wide{number < 0 ? -digits : digits} << shift);
  }

  void add_integer(std::int64_t number) {
    add(static_cast<double>(number >> 32) * 0x1p32);
    add(static_cast<double>(number & 0xffffffff));
  }

  void merge(const ExactSum& other) {
    if (units() == 0) set_band(other.band());
    if (other.band() == band()) {
      add_in_band(other.units());
    } else if (other.units() != 0) {
      add_part(other.units(), other.band());
    }
    for (const Part& part : other.unusual_) add_part(std::bit_cast<Wide>(part.units), part.band);
  }

  /// The double nearest to the sum, or an infinity.
  double value() const;

  /// The sum itself, if it is an integer of 64 bits.
  std::optional<std::int64_t> integer() const;

  /// `value`, then the double nearest to what that leaves, and so on. An infinity is the last.
  std::vector<double> terms() const;

  std::size_t heap_bytes() const { return std::ranges::distance(unusual_) * 2 * sizeof(Part); }
  static auto fields(auto& self) { return std::tie(self.in_place_, self.unusual_); }

 private:
  using Wide = __int128;
  using Words = std::array<std::uint64_t, 2>;  // A Wide, without the padding that it would cause.

  /// A whole number of units of 2^(least_exponent + band * band_bits).
  struct Part {
    Words units;
    int band;
  };

  static constexpr int band_bits = 40;
  static constexpr int least_exponent = -1106;
  static constexpr int usual_band = 26;
  static constexpr int widest_shift = 65;     // Of a double's digits, within the units in place.
  static constexpr int exponent_bias = 1075;  // Of a double whose digits are taken as an integer.
  static constexpr std::uint64_t leading_one = std::uint64_t{1} << 52;

  static bool try_add(Words& sum, Wide units) {
    if (__builtin_add_overflow(std::bit_cast<Wide>(sum), units, &units)) return false;
    sum = std::bit_cast<Words>(units);
    return true;
  }

  int band() const { return static_cast<int>(std::bit_cast<Wide>(in_place_) & 255); }
  Wide units() const { return std::bit_cast<Wide>(in_place_) >> 8; }
  void set_band(int band) { in_place_ = std::bit_cast<Words>(Wide{band}); }

  void add_in_band(Wide units) {
    if (!try_add(in_place_, units << 8)) add_part(units, band());
  }

  void add_unusual(double number);
  void add_part(Wide units, int band);

  Words in_place_ =
      std::bit_cast<Words>(Wide{usual_band});  // The units, above a byte for the band.
  std::forward_list<Part> unusual_;
};

}  // namespace geoshard
