#include "core/numbers/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "core/bytes.hpp"
#include "core/text.hpp"

namespace geoshard {
namespace {

std::string_view without_plus(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  return text;
}

/// A digit in each byte, the first in the lowest. Each step halves all groups of digits at once.
std::uint64_t eight_digits(std::uint32_t number) {
  const std::uint64_t fours = (number / 10'000) | (std::uint64_t{number % 10'000} << 32);
  const std::uint64_t hundreds = ((fours * 10'486) >> 20) & 0x7f'0000'007f;
  const std::uint64_t twos = hundreds | ((fours - (hundreds * 100)) << 16);
  const std::uint64_t tens = ((twos * 103) >> 10) & 0x000f'000f'000f'000f;
  return tens | ((twos - (tens * 10)) << 8);
}

/// Prints through an integer where that provably gives the same text, as for most coordinates.
bool append_short_number(std::string& out, double value, int decimals) {
  static constexpr std::array<double, 8> powers = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
  const bool shortest = decimals < 0;
  constexpr std::size_t most_places = powers.size() - 1;
  std::size_t places = shortest ? most_places : decimals;
  if (places > most_places) return false;
  const double scaled = std::abs(value) * powers[places];
  if (!(scaled < 1e12)) return false;
  const auto units = static_cast<std::int64_t>(scaled + 0.499);
  const auto rounded = static_cast<double>(units);
  // No two decimals of 15 digits are the same double, and `scaled` is off by less than 0.0001.
  if (shortest ? rounded / powers[places] != std::abs(value) : scaled - rounded > 0.499) {
    return false;
  }

  // In the finest unit the divisor is a constant, which compiles to a multiplication.
  constexpr auto finest_in_one = static_cast<std::uint64_t>(powers.back());
  const std::uint64_t finest =
      static_cast<std::uint64_t>(units) * static_cast<std::uint32_t>(powers[most_places - places]);
  const std::uint64_t fraction = eight_digits(finest % finest_in_one * 10);
  if (shortest) places = sizeof fraction - (std::countl_zero(fraction) / 8);

  std::array<char, 24> text{'-'};
  char* const first = text.data() + (std::signbit(value) ? 1 : 0);
  char* const mark = std::to_chars(first, first + 13, finest / finest_in_one).ptr;
  *mark = '.';
  bytes_of(fraction + 0x3030303030303030).copy(mark + 1, sizeof fraction);
  out.append(text.data(), mark + (places > 0 ? places + 1 : 0));
  return true;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  text = without_plus(trim(text));
  const char* const end = text.data() + text.size();
  double value = 0;
  const auto result = fast_float::from_chars_advanced(
      text.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  text = without_plus(trim(text));
  const char* const end = text.data() + text.size();
  std::int64_t value = 0;
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

bool is_spreadsheet_error(std::string_view text) {
  constexpr auto errors = std::to_array<std::string_view>(
      {"#N/A",     "#NA",      "#VALUE!",  "#REF!",    "#DIV/0!", "#NAME?",  "#NUM!",
       "#NULL!",   "#SPILL!",  "#CALC!",   "#ERROR!",  "#NV",     "#WERT!",  "#BEZUG!",
       "#ZAHL!",   "#VALEUR!", "#NOM?",    "#NOMBRE!", "#N/D",    "#VALOR!", "#¡VALOR!",
       "#¡DIV/0!", "#¡REF!",   "#VALORE!", "#N/B",     "#WAARDE!"});
  return text.starts_with('#') && std::ranges::find(errors, text) != errors.end();
}

bool states_nothing(std::string_view field) {
  constexpr auto words = std::to_array<std::string_view>(
      {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "\\n", "-", "--", "–", "—"});
  field = trim(field);
  if (field.size() > 10) return false;
  return field == "NaT" || is_spreadsheet_error(field) ||
         (field.size() <= 4 && std::ranges::find(words, lower_case(field)) != words.end());
}

void append_integer(std::string& out, std::int64_t value) {
  std::array<char, 20> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
}

void append_number(std::string& out, double value, int decimals) {
  if (append_short_number(out, value, decimals)) return;
  std::array<char, 400> digits;
  const double size = std::abs(value);
  const bool needs_exponent = size != 0 && (size < 1e-7 || size >= 1e21);
  const auto form = needs_exponent ? std::chars_format::scientific : std::chars_format::fixed;
  const auto result = decimals < 0 ? std::to_chars(digits.begin(), digits.end(), value, form)
                                   : std::to_chars(digits.begin(), digits.end(), value,
                                                   std::chars_format::fixed, decimals);
  out.append(digits.data(), result.ptr);
}

}  // namespace geoshard
