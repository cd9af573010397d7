#include "io/read/columns/hemisphere.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "io/read/columns/columns.hpp"

namespace geoshard {
namespace {

constexpr auto lon_side_names = std::to_array<std::string_view>(
    {"ew", "eastwest", "londir", "longdir", "longitudedir", "londirection", "longitudedirection",
     "lonhem", "lonhemisphere", "longitudehemisphere", "lonref", "longituderef",
     "gpslongituderef"});
constexpr auto lat_side_names = std::to_array<std::string_view>(
    {"ns", "northsouth", "latdir", "latitudedir", "latdirection", "latitudedirection", "lathem",
     "lathemisphere", "latitudehemisphere", "hemisphere", "latref", "latituderef",
     "gpslatituderef"});

/// 1 for east or north, -1 for west or south, and 0 for any other text.
int sign_of(std::string_view text, bool is_of_latitude) {
  const std::string word = lower_case(trim(text));
  const auto is = [&word](std::string_view side) {
    return word == side || word == side.substr(0, 1);
  };
  if (is(is_of_latitude ? "north" : "east")) return 1;
  return is(is_of_latitude ? "south" : "west") ? -1 : 0;
}

bool holds_sides(const TableSchema& schema, std::size_t column, bool is_of_latitude) {
  if (column >= schema.columns.size()) return false;
  const std::vector<std::string> values = sample_values(schema, column);
  const std::size_t sides = std::ranges::count_if(
      values, [=](const std::string& value) { return sign_of(value, is_of_latitude) != 0; });
  return 2 * sides > values.size();
}

/// Values that are degrees already stay so, whatever their column is called.
double units_per_degree(const TableSchema& schema, std::size_t column) {
  const std::string name = lower_case(schema.columns[column]);
  const bool is_named = name.find("lat") != std::string::npos ||
                        name.find("lon") != std::string::npos ||
                        name.find("lng") != std::string::npos;
  const double units = name.ends_with("e7") ? 1e7 : name.ends_with("e6") ? 1e6 : 1;
  if (!is_named || units == 1) return 1;
  const auto has_fraction = [&](const std::string& value) {
    const double number = parse_number(value, schema.decimal_mark).value_or(0);
    return number != std::trunc(number);
  };
  return std::ranges::any_of(sample_values(schema, column), has_fraction) ? 1 : units;
}

Hemisphere by_name(const TableSchema& schema, std::size_t coordinate, bool is_of_latitude) {
  Hemisphere found{.is_of_latitude = is_of_latitude,
                   .units_per_degree = units_per_degree(schema, coordinate)};
  const auto names = is_of_latitude ? std::span<const std::string_view>(lat_side_names)
                                    : std::span<const std::string_view>(lon_side_names);
  for (const std::size_t column : columns_like(schema, names)) {
    if (!found.column && holds_sides(schema, column, is_of_latitude)) found.column = column;
  }
  // A heading such as "Longitude (E/W)" names both sides, and so neither.
  const std::vector<std::string> words = words_of(schema.columns[coordinate]);
  const auto states = [&](int sign) {
    return std::ranges::any_of(
        words, [=](const std::string& word) { return sign_of(word, is_of_latitude) == sign; });
  };
  // Where values have signs, as in "Longitude (W negative)", the heading only explains them.
  found.is_negative =
      states(-1) && !states(1) &&
      schema.columns[coordinate].find_first_of("([") != std::string::npos &&
      std::ranges::count(words, "negative") == 0 &&
      std::ranges::none_of(sample_values(schema, coordinate),
                           [](const auto& value) { return trim(value).starts_with('-'); });
  return found;
}

}  // namespace

std::pair<Hemisphere, Hemisphere> Hemisphere::find(const TableSchema& schema, std::size_t lon,
                                                   std::size_t lat) {
  std::pair sides(by_name(schema, lon, false), by_name(schema, lat, true));
  // Under any other name, only both together are more than chance: N is also "no".
  for (const int step : {1, -1}) {
    if (!sides.first.column && !sides.second.column && holds_sides(schema, lon + step, false) &&
        holds_sides(schema, lat + step, true)) {
      sides.first.column = lon + step;
      sides.second.column = lat + step;
    }
  }
  return sides;
}

std::optional<double> Hemisphere::apply(double degrees, std::string_view letter) const {
  // Google's exports have some negative numbers as unsigned ones of 32 bits.
  if (units_per_degree != 1 && degrees > 0x1p31 && degrees < 0x1p32) degrees -= 0x1p32;
  degrees /= units_per_degree;
  if (!column) return is_negative ? -degrees : degrees;
  const int sign = sign_of(letter, is_of_latitude);
  if (degrees == 0 || (degrees < 0 && states_nothing(letter))) return degrees;
  if (sign == 0 || (sign > 0 && degrees < 0)) return std::nullopt;
  return sign * std::abs(degrees);
}

std::string Hemisphere::why_not(std::string_view letter) const {
  const std::string side = "the hemisphere " + excerpt(letter);
  if (sign_of(letter, is_of_latitude) != 0) return side + " contradicts the minus sign";
  return side + (is_of_latitude ? " is neither N nor S" : " is neither E nor W");
}

}  // namespace geoshard
