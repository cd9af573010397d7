#include "core/time/calendar.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/require.hpp"
#include "core/text.hpp"

namespace geoshard {

std::vector<std::string> Calendar::unit_names() {
  return {"hour", "day", "month", "hour-of-day", "weekday"};
}

Calendar::Calendar(const std::string& unit, const std::string& zone) : zone_(zone) {
  const std::vector<std::string> names = unit_names();
  const auto found = std::ranges::find(names, unit);
  require(found != names.end(), "unknown --period " + excerpt(unit),
          "choose hour, day, month, hour-of-day or weekday");
  unit_ = static_cast<Unit>(found - names.begin());
}

Calendar::Period Calendar::period_of_hour(std::int64_t hour) const {
  const std::int64_t day = floor_divide(hour, 24);
  if (unit_ == Unit::hour) return static_cast<Period>(hour);
  if (unit_ == Unit::day) return static_cast<Period>(day);
  if (unit_ == Unit::hour_of_day) return static_cast<Period>(hour - (24 * day));
  if (unit_ == Unit::weekday) return weekday_of(day);
  const CivilTime civil = civil_time(day * day_us);
  return ((civil.year - 1970) * 12) + civil.month - 1;
}

std::int64_t Calendar::next_border_us(std::int64_t time_us) const {
  const std::int64_t local_us = zone_.to_local(time_us);
  const std::int64_t next_hour_us =
      time_us + ((floor_divide(local_us, hour_us) + 1) * hour_us) - local_us;
  if (unit_ == Unit::hour || unit_ == Unit::hour_of_day) return next_hour_us;
  // Where clocks go back over midnight, the next midnight of the clock has passed once already.
  return std::max(zone_.to_utc((floor_divide(local_us, day_us) + 1) * day_us), next_hour_us);
}

std::string Calendar::name_of(Period period) const {
  if (recurs()) return std::to_string(period);
  if (unit_ == Unit::month) {
    const std::int64_t years = floor_divide(period, 12);
    return fmt::format("{:04}-{:02}", 1970 + years, period - (12 * years) + 1);
  }
  const std::string time = format_time(period * (unit_ == Unit::hour ? hour_us : day_us));
  return time.substr(0, time.find(unit_ == Unit::hour ? ':' : 'T'));
}

}  // namespace geoshard
