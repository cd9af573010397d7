#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/column_type.hpp"
#include "core/time/time.hpp"

namespace geoshard {

/// From 1 for Monday to 7 for Sunday, of a day counted from 1970, which began on a Thursday.
constexpr int weekday_of(std::int64_t day) {
  return static_cast<int>(day + 4 - (7 * floor_divide(day + 3, 7)));
}

/// Cuts time into the periods of `--period`, by the clocks of a zone.
class Calendar {
 public:
  /// Rises with time, or within a day or a week for those that recur.
  using Period = std::int32_t;

  static std::vector<std::string> unit_names();

  /// Throws a UsageError for an unknown unit or zone.
  Calendar(const std::string& unit, const std::string& zone);

  /// Such periods are written as their number, and the others by name.
  bool recurs() const { return unit_ > Unit::month; }
  ValueType type() const { return recurs() ? ValueType::integer : ValueType::label; }

  Period period_of(std::int64_t time_us) const {
    const std::int64_t hour = floor_divide(zone_.to_local(time_us), hour_us);
    if (hour != latest_hour_) latest_period_ = period_of_hour(latest_hour_ = hour);
    return latest_period_;
  }

  /// A later instant, before which the period stays that of this one.
  std::int64_t next_border_us(std::int64_t time_us) const;

  /// 2020-06-30T14, 2020-06-30, 2020-06, or the number of one that recurs.
  std::string name_of(Period period) const;

 private:
  enum class Unit : std::uint8_t { hour, day, month, hour_of_day, weekday };

  Period period_of_hour(std::int64_t hour) const;

  Unit unit_;
  TimeZone zone_;
  mutable std::int64_t latest_hour_ = INT64_MIN;
  mutable Period latest_period_ = 0;
};

}  // namespace geoshard
