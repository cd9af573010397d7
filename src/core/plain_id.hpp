#pragma once

#include <algorithm>
#include <string_view>

#include "core/text.hpp"

namespace geoshard {

/// An id, or a part of one, as every command compares and writes it: without outer blanks, and a
/// whole number without the ".0" that a column with gaps gets from pandas. "007" stays as it is.
inline std::string_view plain_id(std::string_view field) {
  const std::string_view id = trim(field);
  if (!id.ends_with('0')) return id;
  const std::size_t point = id.find_last_not_of('0');
  if (point == std::string_view::npos || id[point] != '.') return id;
  std::string_view digits = id.substr(0, point);
  if (digits.starts_with('-')) digits.remove_prefix(1);
  const bool is_whole_number =
      !digits.empty() && (digits.size() == 1 || digits.front() != '0') &&
      std::ranges::all_of(digits, [](char c) { return c >= '0' && c <= '9'; });
  return is_whole_number ? id.substr(0, point) : id;
}

}  // namespace geoshard
