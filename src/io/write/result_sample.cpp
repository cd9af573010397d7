#include "io/write/result_sample.hpp"

#include <algorithm>

namespace geoshard {

std::string_view ResultSample::Row::field(std::size_t column) const {
  std::size_t start = 0;
  for (; column > 0; --column) start = fields.find('\0', start) + 1;
  return std::string_view(fields).substr(start, fields.find('\0', start) - start);
}

std::optional<std::size_t> ResultSample::column(std::string_view column_name) const {
  const auto found = std::ranges::find(columns, column_name, &Column::name);
  return found == columns.end() ? std::nullopt : std::optional(found - columns.begin());
}

}  // namespace geoshard
