#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace geoshard {

/// The nearest double to a finite decimal number that fills the text, blanks apart.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

std::optional<std::int64_t> parse_integer(std::string_view text);

/// Whether it is a spreadsheet's #N/A, #VALUE! or the like, in one of the usual languages.
bool is_spreadsheet_error(std::string_view text);

/// Whether a field states no value: blank, a dash, such an error, or a word such as NA or NULL.
bool states_nothing(std::string_view field);

void append_integer(std::string& out, std::int64_t value);

/// With that many decimals, rounded as printf does; if negative, the fewest that read back exactly.
void append_number(std::string& out, double value, int decimals = -1);

}  // namespace geoshard
