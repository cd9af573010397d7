#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "core/numbers/number.hpp"

namespace geoshard {

/// A parameter or a field of a database. The first alternative is NULL.
using SqlValue = std::variant<std::monostate, std::int64_t, double, std::string_view>;

/// Empty for NULL.
inline std::string text_of(const SqlValue& value) {
  std::string text;
  if (const auto* const whole = std::get_if<std::int64_t>(&value)) append_integer(text, *whole);
  if (const auto* const real = std::get_if<double>(&value)) append_number(text, *real);
  if (const auto* const words = std::get_if<std::string_view>(&value)) text = *words;
  return text;
}

}  // namespace geoshard
