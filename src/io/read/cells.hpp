#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/bytes.hpp"
#include "core/column_type.hpp"
#include "core/time/time_parser.hpp"
#include "io/formats/table_format.hpp"

namespace geoshard {

// A cell is a value of a known type, as bytes that a job carries without a look at them. A null has
// none. A boolean, an integer, a date or a time is a std::int64_t, a real a double, and a decimal
// an Unscaled. Text is itself, and binary data follows a mark.

/// No UTF-8 has this byte. Alone, it is an empty text.
constexpr std::string_view cell_mark = "\xFF";

Value value_of_cell(Bytes cell, ValueType type);

/// True or false in any letter case. If `is_lenient`, also 1 and 0, yes and no, t and f, y and n.
std::optional<bool> parse_boolean(std::string_view text, bool is_lenient);

/// Makes cells of any type but text from their text.
class CellParser {
 public:
  /// Unless it `is_lenient`, a text does not fit if its cell would lose something: the zeros of
  /// 007, a plus sign, digits, or that a time states no zone.
  CellParser(ColumnType type, char decimal_mark, TimeParser times, bool is_lenient)
      : type_(type),
        decimal_mark_(decimal_mark),
        times_(std::move(times)),
        is_lenient_(is_lenient) {}

  /// False, with nothing appended, if the text does not fit.
  bool append(std::string& out, std::string_view text) const;

 private:
  std::optional<std::int64_t> integer(std::string_view text) const;
  std::optional<double> real(std::string_view text) const;
  std::optional<std::int64_t> time(std::string_view text) const;

  ColumnType type_;
  char decimal_mark_;
  TimeParser times_;
  bool is_lenient_;
};

}  // namespace geoshard
