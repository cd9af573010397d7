#include "core/numbers/short_decimal.hpp"

#include <gtest/gtest.h>

#include <array>
#include <charconv>
#include <cmath>
#include <random>
#include <string>

#include "core/numbers/number.hpp"

namespace geoshard {
namespace {

double parse_short_decimal(std::string_view text, char decimal_mark) {
  double value = 0;
  parse_short_decimals({&text, 1}, decimal_mark, {&value, 1});
  return value;
}

TEST(ShortDecimal, TakesTheUsualCoordinates) {
  EXPECT_EQ(parse_short_decimal("139.691234", '.'), 139.691234);
  EXPECT_EQ(parse_short_decimal("-74.0715", '.'), -74.0715);
  EXPECT_EQ(parse_short_decimal("0,12345678", ','), 0.12345678);
  EXPECT_EQ(parse_short_decimal("9999999.99999999", '.'), 9999999.99999999);
}

TEST(ShortDecimal, EqualsTheGeneralParserOrDeclines) {
  std::mt19937_64 random(1);
  const auto digits = [&] {
    std::string text(random() % 10, '0');
    for (char& digit : text) digit = static_cast<char>('0' + (random() % 10));
    return text;
  };
  int taken = 0;
  for (int i = 0; i < 300'000; ++i) {
    std::string text = (random() % 2 == 0 ? "-" : "") + digits() + "." + digits();
    if (random() % 2 == 0) text[random() % text.size()] = static_cast<char>(random());
    const double value = parse_short_decimal(text, '.');
    if (std::isnan(value)) continue;
    ++taken;
    ASSERT_EQ(parse_number(text), value) << text;
  }
  EXPECT_GT(taken, 30'000);
}

TEST(ShortDecimal, PrintsAsTheStandardLibraryDoes) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 200'000; ++i) {
    double value = static_cast<double>(random() >> (18 + (random() % 46))) /
                   std::pow(random() % 2 == 0 ? 10 : 2, random() % 8);
    if (value > 0 && random() % 4 == 0) value = std::nextafter(value, 1e9);
    if (random() % 2 == 0) value = -value;
    const int decimals = random() % 2 == 0 ? -1 : static_cast<int>(random() % 9);
    std::array<char, 64> text;
    constexpr auto fixed = std::chars_format::fixed;
    const auto end = decimals < 0 ? std::to_chars(text.begin(), text.end(), value, fixed)
                                  : std::to_chars(text.begin(), text.end(), value, fixed, decimals);
    std::string printed;
    append_number(printed, value, decimals);
    ASSERT_EQ(printed, std::string(text.begin(), end.ptr)) << decimals;
  }
}

}  // namespace
}  // namespace geoshard
