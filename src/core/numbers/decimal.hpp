#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace geoshard {

/// A decimal's digits, without its mark.
__extension__ using Unscaled = __int128;

/// Nothing unless the text is a number that has room in `digits`, of which `decimals` follow the
/// mark. Nothing is rounded.
std::optional<Unscaled> parse_decimal(std::string_view text, char mark, int digits, int decimals);

void append_decimal(std::string& out, Unscaled value, int decimals);

}  // namespace geoshard
