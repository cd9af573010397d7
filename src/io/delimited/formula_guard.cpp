#include "io/delimited/formula_guard.hpp"

#include "core/number.hpp"
#include "core/text.hpp"

namespace geoshard {

bool needs_guard(std::string_view text) {
  while (text.starts_with('\'')) text.remove_prefix(1);
  if (text.empty() || (text[0] > '@')) return false;
  if (text[0] == '\t' || text[0] == '\r') return true;
  const std::string_view visible = trim(text);
  return visible.find_first_of("=+-@") == 0 && !parse_number(visible);
}

}  // namespace geoshard
