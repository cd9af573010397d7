#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/time/time_parser.hpp"
#include "io/formats/table_file.hpp"
#include "io/read/columns/time_columns.hpp"
#include "io/read/condition.hpp"

namespace geoshard {

/// Whether the table has the column that a `--where` condition names.
bool has_column_for(const std::string& text, const TableSchema& schema, const InputOptions& input);

/// One `--where` condition, bound to the columns of a file.
class RowFilter {
 public:
  enum class Verdict : std::uint8_t { keep, drop, unreadable };

  /// Adds the columns that it reads to `requests`.
  RowFilter(const std::string& text, const TableSchema& schema, const InputOptions& input,
            std::vector<ColumnRequest>& requests);

  Verdict judge(const RowBatch& batch, std::size_t row) const;
  std::string why_unreadable(const RowBatch& batch, std::size_t row) const;

  /// Whether it is sure to drop them all.
  bool rules_out(const RowBlock& block) const;

 private:
  /// Wide enough for every 64-bit integer.
  using Number = long double;
  using Span = std::pair<std::int64_t, std::int64_t>;

  bool bind_times(const std::string& timezone, bool is_range);
  bool bind_numbers();
  void bind_list();
  std::optional<Number> typed_number(std::string_view text, char mark) const;
  std::optional<bool> matches(std::string_view text) const;
  bool lists_any_within(const ValueRange& range) const;
  bool is_listed(std::string_view text) const;
  std::string_view field(const RowBatch& batch, std::size_t row) const;

  std::string text_;
  Condition::Test test_ = Condition::Test::equal;
  std::vector<std::size_t> requests_;  // Several for a time in parts.
  std::size_t column_ = 0;             // The first of those.
  char decimal_mark_;
  ValueType type_ = ValueType::text;
  std::vector<std::string> values_;  // Sorted, or a range's two ends.
  std::vector<Number> listed_numbers_;
  std::optional<std::pair<Number, Number>> numbers_;
  std::optional<TimeParser> time_parser_;
  std::vector<Span> times_us_;
  mutable TimeJoiner joiner_;
};

}  // namespace geoshard
