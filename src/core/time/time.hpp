#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace geoshard {

// An instant is a std::int64_t of microseconds since 1970-01-01T00:00:00Z, named `..._us`.
constexpr std::int64_t second_us = 1'000'000;
constexpr std::int64_t minute_us = 60 * second_us;
constexpr std::int64_t hour_us = 60 * minute_us;
constexpr std::int64_t day_us = 24 * hour_us;

/// Rounds down before 1970 too. The divisor is positive.
constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

struct CivilTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int microsecond = 0;
};

CivilTime civil_time(std::int64_t time_us);
std::int64_t time_of(const CivilTime& civil);

/// ISO 8601 in UTC, such as 2020-06-30T00:00:05Z, with 3 or 6 decimals only where it needs them.
void append_time(std::string& out, std::int64_t time_us);
std::string format_time(std::int64_t time_us);

/// Clocks go back at an instant, so the clock times of the span before it occur again.
struct Setback {
  std::int64_t at_us = 0;
  std::int64_t length_us = 0;

  bool will_repeat(std::int64_t utc_us) const {
    return at_us - length_us <= utc_us && utc_us < at_us;
  }
};

/// UTC (also for an empty name), an offset such as +02:00, or a name of the tz database.
/// Remembers its latest look-up, so times that are close together cost little.
class TimeZone {
 public:
  explicit TimeZone(const std::string& name = {});

  /// Nothing unless it is a name of the tz database.
  static std::optional<TimeZone> named(const std::string& name);

  bool has_rules() const { return zone_ != nullptr; }
  bool operator==(const TimeZone& other) const {
    return zone_ == other.zone_ && (has_rules() || offset_us_ == other.offset_us_);
  }

  /// The clock time there, counted as if it were UTC.
  std::int64_t to_local(std::int64_t utc_us) const {
    if (utc_us < from_us_ || utc_us >= until_us_) look_up(utc_us);
    return utc_us + offset_us_;
  }

  /// A clock time that occurs twice, or is skipped, takes the offset from before the change.
  std::int64_t to_utc(std::int64_t local_us) const {
    return zone_ == nullptr ? local_us - offset_us_ : to_utc_by_rules(local_us);
  }

  /// Nothing unless the zone goes by that abbreviation, such as CEST, at that clock time.
  std::optional<std::int64_t> to_utc(std::int64_t local_us, std::string_view abbreviation) const;

  /// The setback within a few hours of the instant, if there is one.
  std::optional<Setback> setback_near(std::int64_t utc_us) const {
    if (utc_us - nearby_us >= from_us_ && utc_us + nearby_us < until_us_) return std::nullopt;
    return find_setback(utc_us);
  }

 private:
  static constexpr std::int64_t nearby_us = 4 * hour_us;

  std::optional<Setback> find_setback(std::int64_t utc_us) const;
  void look_up(std::int64_t utc_us) const;
  std::int64_t to_utc_by_rules(std::int64_t local_us) const;

  const void* zone_ = nullptr;
  mutable std::int64_t from_us_ = INT64_MIN;
  mutable std::int64_t until_us_ = INT64_MAX;
  mutable std::int64_t offset_us_ = 0;
};

}  // namespace geoshard
