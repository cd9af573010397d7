#pragma once

#include <span>
#include <string_view>

namespace geoshard {

/// What `parse_number` gives for numbers as coordinates are mostly written, and otherwise NaN: at
/// least eight characters, of which an optional minus, 1 to 7 digits, the mark and 1 to 8 digits.
void parse_short_decimals(std::span<const std::string_view> texts, char decimal_mark,
                          std::span<double> values);

}  // namespace geoshard
