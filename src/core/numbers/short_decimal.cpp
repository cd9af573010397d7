#include "core/numbers/short_decimal.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/bytes.hpp"
#include "core/numbers/digit_words.hpp"
#include "core/vectorised.hpp"

namespace geoshard {
namespace {

constexpr std::uint64_t ones = 0x0101010101010101;

/// The first and the last eight characters of each text.
struct Words {
  std::array<std::uint64_t, vector_rows> heads;
  std::array<std::uint64_t, vector_rows> tails;
  std::array<std::uint64_t, vector_rows> sizes;
  std::array<double, vector_rows> values;
};

/// Below 2^52. Narrower vectors have no instruction for it.
[[gnu::always_inline]] inline double to_double(std::uint64_t whole) {
  return std::bit_cast<double>(whole | std::bit_cast<std::uint64_t>(0x1p52)) - 0x1p52;
}

[[gnu::always_inline]] inline double value_of(std::uint64_t digits) {
  return to_double(value_of_digits(digits));
}

/// Up to the eighth. A word serves as the table of the powers of five.
[[gnu::always_inline]] inline double power_of_ten(std::uint64_t exponent) {
  constexpr std::uint64_t first_four = 1 | (5 << 8) | (25 << 16) | (125 << 24);
  const std::uint64_t fours = exponent >= 8 ? 100'000'000 : exponent >= 4 ? 10'000 : 1;
  return to_double(((first_four >> (8 * (exponent & 3))) & 0xff) << (exponent & 3)) *
         to_double(fours);
}

/// The at most 15 digits are exact in a double, and so is the power of ten, so the one division
/// rounds correctly.
GEOSHARD_VECTORISED void convert(Words& words, std::uint64_t mark) {
  for (std::size_t i = 0; i < vector_rows; ++i) {
    const std::uint64_t sign = (words.heads[i] & 0xff) == '-' ? 1 : 0;
    const std::uint64_t head = (words.heads[i] ^ ('0' * ones)) >> (8 * sign);
    const std::uint64_t others = non_digits(head);
    std::uint64_t whole_size = ((others - 1) & ~others) >> 7 & ones;
    whole_size += whole_size >> 32;
    whole_size += whole_size >> 16;
    whole_size = (whole_size + (whole_size >> 8)) & 0xff;
    const std::uint64_t decimals = words.sizes[i] - sign - whole_size - 1;
    const std::uint64_t unused_bits = (64 - (8 * decimals)) & 63;
    const std::uint64_t fraction = (words.tails[i] ^ ('0' * ones)) >> unused_bits << unused_bits;
    const std::uint64_t faults = (((whole_size - 1) | whole_size | (decimals - 1)) >> 3) |
                                 non_digits(fraction) |
                                 (((head >> ((8 * whole_size) & 63)) ^ mark) & 0xff);

    const double scale = power_of_ten(decimals);
    const double value =
        ((value_of(head << ((64 - (8 * whole_size)) & 63)) * scale) + value_of(fraction)) / scale;
    const std::uint64_t not_a_number = faults != 0 ? 0x7ff8'0000'0000'0000 : 0;
    words.values[i] =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | (sign << 63) | not_a_number);
  }
}

}  // namespace

void parse_short_decimals(std::span<const std::string_view> texts, char decimal_mark,
                          std::span<double> values) {
  Words words{};
  for (std::size_t first = 0; first < texts.size(); first += vector_rows) {
    const std::size_t count = std::min(vector_rows, texts.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view text = texts[first + i].size() >= 8 ? texts[first + i] : "too short";
      words.heads[i] = load<std::uint64_t>(text.data());
      words.tails[i] = load<std::uint64_t>(text.data() + text.size() - 8);
      words.sizes[i] = text.size();
    }
    convert(words, static_cast<unsigned char>(decimal_mark) ^ '0');
    std::copy_n(words.values.begin(), count, values.begin() + static_cast<std::ptrdiff_t>(first));
  }
}

}  // namespace geoshard
