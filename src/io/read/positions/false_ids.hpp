#pragma once

#include <string_view>

#include "core/numbers/number.hpp"
#include "core/text.hpp"

namespace geoshard {

/// Exports write these for a missing id, which would make one object of many. NA and None may be
/// names.
inline bool is_null_id(std::string_view id) {
  return id == "NULL" || id == "null" || id == "NaN" || id == "nan" || id == "\\N" || id == "N/A" ||
         id == "<NA>" || is_spreadsheet_error(id);
}

/// As in 3.67E+11, which stands for many ids alike.
inline bool is_rounded_id(std::string_view id) {
  return id.size() > 4 && id[id.size() - 3] == '+' && id[id.size() - 4] == 'E' && parse_number(id);
}

}  // namespace geoshard
