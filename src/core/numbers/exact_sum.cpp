#include "core/numbers/exact_sum.hpp"

#include <algorithm>
#include <cmath>

namespace geoshard {

void ExactSum::add_unusual(double number) {
  if (number == 0) return;
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const int exponent = static_cast<int>((bits >> 52) & 0x7ff);
  const Wide digits = (bits % leading_one) + (exponent != 0 ? leading_one : 0);
  const int height = std::max(exponent, 1) - exponent_bias - least_exponent;
  // The band leaves room on both sides. Band 0 would let `add` take a zero for a normal number.
  if (const int own_band = (height - ((widest_shift - band_bits) / 2)) / band_bits;
      units() == 0 && own_band > 0) {
    set_band(own_band);
    return add(number);
  }
  add_part((number < 0 ? -digits : digits) << (height % band_bits), height / band_bits);
}

void ExactSum::add_part(Wide units, int band) {
  for (Part& part : unusual_) {
    if (part.band == band && try_add(part.units, units)) return;
  }
  unusual_.push_front({std::bit_cast<Words>(units), band});
}

double ExactSum::value() const {
  const auto scaled = [](Wide units, int band) {
    return std::ldexp(static_cast<double>(units), (band * band_bits) + least_exponent);
  };
  if (unusual_.empty()) return scaled(units(), band());

  // A digit per band, and room for the carries of 2^64 numbers. The last digit holds the sign.
  std::array<Wide, 56> digits{};
  constexpr Wide digit_mask = (Wide{1} << band_bits) - 1;
  const auto enter = [&](const Part& part) {
    digits[part.band] += std::bit_cast<Wide>(part.units) & digit_mask;
    digits[part.band + 1] += std::bit_cast<Wide>(part.units) >> band_bits;
  };
  const auto carry = [&] {
    for (std::size_t i = 0; i + 1 < digits.size(); ++i) {
      digits[i + 1] += digits[i] >> band_bits;
      digits[i] &= digit_mask;
    }
  };
  enter({std::bit_cast<Words>(units()), band()});
  std::ranges::for_each(unusual_, enter);
  carry();
  const bool is_negative = digits.back() < 0;
  if (is_negative) {
    for (Wide& digit : digits) digit = -digit;
    carry();
  }
  // More digits than a double has, and a last bit for whatever follows, round as the whole would.
  Wide leading = 0;
  int last_band = 0;
  for (int i = digits.size() - 1; i >= 0; --i) {
    if (leading >> (2 * band_bits) == 0) {
      leading = (leading << band_bits) + digits[i];
      last_band = i;
    } else if (digits[i] != 0) {
      leading |= 1;
    }
  }
  return scaled(is_negative ? -leading : leading, last_band);
}

std::optional<std::int64_t> ExactSum::integer() const {
  Wide sum = 0;
  for (const double term : terms()) {
    if (std::abs(term) > 0x1p63 || term != std::trunc(term)) return std::nullopt;
    sum += static_cast<Wide>(term);
  }
  return sum > INT64_MAX || sum < INT64_MIN ? std::nullopt : std::optional<std::int64_t>(sum);
}

std::vector<double> ExactSum::terms() const {
  std::vector<double> terms{value()};
  for (ExactSum rest = *this; std::isfinite(terms.back());) {
    rest.add(-terms.back());
    const double term = rest.value();
    if (term == 0) break;
    terms.push_back(term);
  }
  return terms;
}

}  // namespace geoshard
