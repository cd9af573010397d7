#include "io/formats/delimited/formula_guard.hpp"

#include "core/numbers/number.hpp"
#include "core/text.hpp"

namespace geoshard {

bool would_run_as_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  const std::string_view visible = trim(text);
  return visible.find_first_of("=+-@") == 0 && !parse_number(visible);
}

}  // namespace geoshard
