#include "core/numbers/decimal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/numbers/number.hpp"
#include "core/text.hpp"

namespace geoshard {

std::optional<Unscaled> parse_decimal(std::string_view text, char mark, int digits, int decimals) {
  if (!parse_number(text, mark)) return std::nullopt;
  text = trim(text);
  const std::size_t exponent_at = std::min(text.find_first_of("eE"), text.size());
  const auto exponent =
      exponent_at == text.size() ? 0 : parse_integer(text.substr(exponent_at + 1));
  if (!exponent || *exponent < -1000 || *exponent > 1000) return std::nullopt;
  const bool is_negative = text.starts_with('-');
  text = text.substr(0, exponent_at);
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);

  // The digits that stand before the mark once the value is scaled.
  std::int64_t wanted = *exponent + decimals + std::min(text.find(mark), text.size());
  Unscaled value = 0;
  for (std::size_t at = 0; at < text.size() || wanted > 0; ++at) {
    if (at < text.size() && text[at] == mark) continue;
    const int digit = at < text.size() ? text[at] - '0' : 0;
    if (wanted-- <= 0) {
      if (digit != 0) return std::nullopt;
    } else if (value > 0 || digit > 0) {
      if (--digits < 0) return std::nullopt;
      value = (value * 10) + digit;
    }
  }
  return is_negative ? -value : value;
}

void append_decimal(std::string& out, Unscaled value, int decimals) {
  fmt::format_to(std::back_inserter(out), "{:0{}}", value, decimals + (value < 0 ? 2 : 1));
  if (decimals > 0) out.insert(out.end() - decimals, '.');
}

}  // namespace geoshard
