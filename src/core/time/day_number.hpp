#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/numbers/number.hpp"

namespace geoshard {

/// Spreadsheets count days from 1899-12-30, and are good to the millisecond.
inline std::optional<std::int64_t> time_of_day_number(std::string_view text) {
  constexpr double day_of_1970 = 25569;
  const auto days = parse_number(text, text.find(',') == std::string_view::npos ? '.' : ',');
  if (!days || *days < 61 || *days > 2'900'000) return std::nullopt;
  return std::llround((*days - day_of_1970) * 86'400'000) * 1000;
}

}  // namespace geoshard
