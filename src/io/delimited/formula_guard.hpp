#pragma once

#include <string_view>

namespace geoshard {

// CSV and TSV outputs put an apostrophe before text that a spreadsheet would run as a formula.

/// Also true of text that looks guarded already, so that reading gives back what was written.
bool needs_guard(std::string_view text);

inline std::string_view without_guard(std::string_view field) {
  return field.starts_with('\'') && needs_guard(field) ? field.substr(1) : field;
}

}  // namespace geoshard
