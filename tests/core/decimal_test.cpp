#include "core/numbers/decimal.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "core/column_type.hpp"

namespace geoshard {
namespace {

std::string as_decimal(std::string_view text, int digits, int decimals, char mark = '.') {
  const auto value = parse_decimal(text, mark, digits, decimals);
  std::string written;
  if (value) append_decimal(written, *value, decimals);
  return value ? written : "no fit";
}

TEST(Decimal, TakesEverySpellingOfANumber) {
  EXPECT_EQ(as_decimal("12.5", 6, 2), "12.50");
  EXPECT_EQ(as_decimal(" -0,05 ", 6, 2, ','), "-0.05");
  EXPECT_EQ(as_decimal(".5", 6, 2), "0.50");
  EXPECT_EQ(as_decimal("1.25e2", 6, 2), "125.00");
  EXPECT_EQ(as_decimal("125E-2", 6, 2), "1.25");
  EXPECT_EQ(as_decimal("7.000000", 1, 0), "7");
}

TEST(Decimal, RoundsNothing) {
  EXPECT_EQ(as_decimal("0.125", 6, 2), "no fit");
  EXPECT_EQ(as_decimal("10000", 6, 2), "no fit");
  EXPECT_EQ(as_decimal("1e300", 38, 0), "no fit");
  EXPECT_EQ(as_decimal("twelve", 6, 2), "no fit");
}

TEST(Decimal, KeepsUpTo38RandomDigits) {
  std::mt19937 random(15);
  for (int round = 0; round < 2000; ++round) {
    const int digits = std::uniform_int_distribution(1, ColumnType::most_digits)(random);
    const int decimals = std::uniform_int_distribution(0, digits - 1)(random);
    std::string text = random() % 2 == 0 ? "-" : "";
    for (int i = 0; i < digits; ++i) {
      if (i == digits - decimals) text += '.';
      text +=
          static_cast<char>(std::uniform_int_distribution<int>(i == 0 ? '1' : '0', '9')(random));
    }
    ASSERT_EQ(as_decimal(text, digits, decimals), text);
    ASSERT_EQ(as_decimal(text, digits - 1, decimals), "no fit");
  }
}

TEST(ColumnType, IsNamedAsInSql) {
  EXPECT_EQ(type_named(" Decimal(10, 2)"), (ColumnType{ValueType::decimal, 10, 2}));
  EXPECT_EQ(type_named("BIGINT"), ColumnType{ValueType::integer});
  for (const char* const name : {"", "decimal(39,2)", "decimal(2,3)", "decimal(4,2)x", "money"}) {
    EXPECT_FALSE(type_named(name)) << name;
  }
}

}  // namespace
}  // namespace geoshard
