#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/time/time.hpp"
#include "io/formats/arrow/arrow_fields.hpp"
#include "io/formats/table_file.hpp"

namespace geoshard {

/// Programs write extreme values for "infinity", which is no time.
inline std::int64_t checked_time(std::int64_t time_us) {
  constexpr std::int64_t ten_thousand_years_us = 3'652'500 * day_us;
  return -ten_thousand_years_us < time_us && time_us < ten_thousand_years_us
             ? time_us
             : ColumnValues::no_time;
}

/// Takes one column's values out of Arrow's batches.
class ArrowValues {
 public:
  ArrowValues(ArrowField field, ColumnRequest::Wish wish) : field_(std::move(field)), wish_(wish) {}

  /// Replaces `values`. Their text lasts as long as the batch, and until the next call.
  void read(const ArrowArray& batch, std::int64_t first, std::size_t count, ColumnValues& values);

 private:
  static constexpr std::int64_t null = -1;

  bool read_dense(const ArrowArray& batch, std::int64_t first, std::size_t count,
                  ColumnValues& values) const;
  void locate(const ArrowArray& batch, std::int64_t first, std::size_t count);
  void enter(const ArrowArray& array);
  void read_numbers(std::vector<double>& numbers) const;
  void read_bytes(std::vector<std::string_view>& texts) const;
  void append_cell(std::int64_t slot);
  void append_text(std::int64_t slot);
  void append_decimal_text(std::int64_t slot);
  void append_time_text(std::int64_t slot);
  const char* value_at(std::int64_t slot) const;
  std::int64_t integer_at(std::int64_t slot) const;
  double real_at(std::int64_t slot) const;
  std::int64_t time_at(std::int64_t slot) const;

  ArrowField field_;
  ColumnRequest::Wish wish_;
  const ArrowArray* array_ = nullptr;
  std::vector<std::int64_t> slots_;  // Per row: its value's place in `array_`.
  std::string made_;
  std::vector<std::size_t> ends_;
};

}  // namespace geoshard
