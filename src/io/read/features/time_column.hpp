#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/time/time_parser.hpp"
#include "io/read/columns/time_columns.hpp"
#include "io/read/read_table.hpp"

namespace geoshard {

/// Reads a time of one file's rows as an instant.
class TimeColumn {
 public:
  /// Appends what it needs to `requests`. Without `names` it takes the input's time, and throws if
  /// there is none.
  TimeColumn(const TableSchema& schema, InputOptions input, const std::vector<std::string>& names,
             const std::string& role, std::vector<ColumnRequest>& requests);

  /// Throws for a value that is no time.
  void read(const Rows& rows, std::size_t row);

  /// Of the row that was read last.
  Bytes cell() const { return time_us_ == ColumnValues::no_time ? Bytes() : bytes_of(time_us_); }

 private:
  std::size_t first_request_;
  TimeJoiner joiner_;
  TimeParser parser_;
  std::int64_t time_us_ = ColumnValues::no_time;
};

}  // namespace geoshard
