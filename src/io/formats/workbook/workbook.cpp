#include "io/formats/workbook/workbook.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard {

void SheetRow::start(std::uint64_t number) {
  number_ = number;
  cells_.clear();
  bytes_ = 0;
}

void SheetRow::set(std::size_t column, SheetCell cell) {
  constexpr std::size_t most_columns = 16'384;
  constexpr std::size_t most_bytes = 16 << 20;
  if (trim(cell.text).empty()) return;
  bytes_ += cell.text.size();
  if (column >= most_columns || bytes_ > most_bytes) {
    throw Error(fmt::format("{}:{}: the row is beyond the limit of {} columns and {} MiB", file_,
                            number_ + 1, most_columns, most_bytes >> 20),
                save_sheet_hint);
  }
  if (column >= cells_.size()) cells_.resize(column + 1);
  cells_[column] = std::move(cell);
}

SheetCell number_cell(std::string text) {
  if (parse_integer(text)) return {std::move(text), true};
  const std::optional<double> number = parse_number(text);
  return number ? SheetCell{fmt::format("{}", *number), true} : SheetCell{std::move(text)};
}

std::string clock_text(double seconds) {
  const std::int64_t ms = std::llround(std::abs(seconds) * 1000);
  std::string text = fmt::format("{}{:02}:{:02}:{:02}", seconds < 0 ? "-" : "", ms / 3'600'000,
                                 ms / 60'000 % 60, ms / 1000 % 60);
  return ms % 1000 == 0 ? text : fmt::format("{}.{:03}", text, ms % 1000);
}

}  // namespace geoshard
