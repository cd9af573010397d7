#include "core/time/time.hpp"

#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <mutex>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "core/time/time_parser.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

/// Returns their end.
char* put_digits(char* to, unsigned value, std::size_t width) {
  for (std::size_t i = width; i-- > 0; value /= 10) to[i] = static_cast<char>('0' + (value % 10));
  return to + width;
}

/// Null for an unknown name. Abseil also follows the yearly rule at the end of a zone's file, which
/// in today's slim files stands for all changes of clocks since the law last changed.
const absl::TimeZone* zone_named(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, absl::TimeZone> zones;
  // Abseil would also take a path, or the machine's own zone.
  const bool is_name = !name.empty() && name[0] != '/' &&
                       name.find_first_of(".:") == std::string::npos && name != "localtime";
  const std::lock_guard lock(mutex);
  if (const auto known = zones.find(name); known != zones.end()) return &known->second;
  absl::TimeZone zone;
  if (!is_name || !absl::LoadTimeZone(name, &zone)) return nullptr;
  return &zones.emplace(name, zone).first->second;
}

const absl::TimeZone& rules_of(const void* zone) {
  return *static_cast<const absl::TimeZone*>(zone);
}

}  // namespace

CivilTime civil_time(std::int64_t time_us) {
  const std::int64_t days = floor_divide(time_us, day_us);
  const std::int64_t within_us = time_us - (days * day_us);
  const std::chrono::year_month_day day{std::chrono::sys_days(std::chrono::days(days))};
  return {static_cast<int>(day.year()),
          static_cast<int>(static_cast<unsigned>(day.month())),
          static_cast<int>(static_cast<unsigned>(day.day())),
          static_cast<int>(within_us / hour_us),
          static_cast<int>(within_us / minute_us % 60),
          static_cast<int>(within_us / second_us % 60),
          static_cast<int>(within_us % second_us)};
}

std::int64_t time_of(const CivilTime& civil) {
  const std::chrono::sys_days day = std::chrono::year(civil.year) / civil.month / civil.day;
  return (day.time_since_epoch().count() * day_us) + (civil.hour * hour_us) +
         (civil.minute * minute_us) + (civil.second * second_us) + civil.microsecond;
}

void append_time(std::string& out, std::int64_t time_us) {
  const CivilTime civil = civil_time(time_us);
  std::array<char, 40> text;
  const bool has_four_digits = civil.year >= 0 && civil.year <= 9999;
  char* end = has_four_digits ? put_digits(text.data(), civil.year, 4)
                              : std::to_chars(text.begin(), text.begin() + 12, civil.year).ptr;
  const auto put = [&end](char separator, int value, std::size_t width) {
    *end = separator;
    end = put_digits(end + 1, value, width);
  };
  put('-', civil.month, 2);
  put('-', civil.day, 2);
  put('T', civil.hour, 2);
  put(':', civil.minute, 2);
  put(':', civil.second, 2);
  if (civil.microsecond % 1000 != 0) {
    put('.', civil.microsecond, 6);
  } else if (civil.microsecond != 0) {
    put('.', civil.microsecond / 1000, 3);
  }
  *end++ = 'Z';
  out.append(text.data(), end - text.data());
}

std::string format_time(std::int64_t time_us) {
  std::string text;
  append_time(text, time_us);
  return text;
}

TimeZone::TimeZone(const std::string& name) {
  if (name.empty() || lower_case(name) == "utc") return;
  if (name[0] == '+' || name[0] == '-') {
    if (const auto epoch_us = TimeParser().parse("1970-01-01T00:00:00" + name)) {
      offset_us_ = -*epoch_us;
      return;
    }
  }
  zone_ = zone_named(name);
  if (zone_ == nullptr) {
    throw UsageError("unknown time zone " + excerpt(name),
                     "give a name such as Europe/Berlin, or an offset such as +02:00");
  }
  look_up(0);
}

std::optional<TimeZone> TimeZone::named(const std::string& name) {
  TimeZone zone;
  zone.zone_ = zone_named(name);
  if (zone.zone_ == nullptr) return std::nullopt;
  zone.look_up(0);
  return zone;
}

std::optional<std::int64_t> TimeZone::to_utc(std::int64_t local_us,
                                             std::string_view abbreviation) const {
  if (!has_rules()) return std::nullopt;
  const std::int64_t local_s = floor_divide(local_us, second_us);
  const auto readings = rules_of(zone_).At(absl::CivilSecond() + local_s);
  for (const absl::Time reading : {readings.pre, readings.post}) {
    const auto there = rules_of(zone_).At(reading);
    if (lower_case(there.zone_abbr) == lower_case(abbreviation)) {
      return local_us - (there.offset * second_us);
    }
  }
  return std::nullopt;
}

std::optional<Setback> TimeZone::find_setback(std::int64_t utc_us) const {
  if (!has_rules()) return std::nullopt;
  if (utc_us < from_us_ || utc_us >= until_us_) look_up(utc_us);
  const bool has_passed = utc_us - nearby_us < from_us_;
  if (!has_passed && utc_us + nearby_us < until_us_) return std::nullopt;
  const std::int64_t at_us = has_passed ? from_us_ : until_us_;
  const auto offset_s = [this](std::int64_t time_us) {
    return rules_of(zone_).At(absl::FromUnixMicros(time_us)).offset;
  };
  const std::int64_t length_us = (offset_s(at_us - second_us) - offset_s(at_us)) * second_us;
  return length_us > 0 ? std::optional(Setback{at_us, length_us}) : std::nullopt;
}

void TimeZone::look_up(std::int64_t utc_us) const {
  const absl::TimeZone& rules = rules_of(zone_);
  const absl::Time when = absl::FromUnixSeconds(floor_divide(utc_us, second_us));
  absl::TimeZone::CivilTransition change;
  const auto change_us = [&] { return absl::ToUnixMicros(rules.At(change.to).trans); };
  from_us_ = rules.PrevTransition(when + absl::Seconds(1), &change) ? change_us() : INT64_MIN;
  until_us_ = rules.NextTransition(when, &change) ? change_us() : INT64_MAX;
  offset_us_ = rules.At(when).offset * second_us;
}

std::int64_t TimeZone::to_utc_by_rules(std::int64_t local_us) const {
  // No clock has ever been changed by more than a day.
  const std::int64_t guess_us = local_us - offset_us_;
  if (guess_us - day_us > from_us_ && guess_us < until_us_) return guess_us;

  const std::int64_t local_s = floor_divide(local_us, second_us);
  const absl::Time start = rules_of(zone_).At(absl::CivilSecond() + local_s).pre;
  const std::int64_t utc_us = absl::ToUnixMicros(start) + (local_us - (local_s * second_us));
  look_up(utc_us);
  return utc_us;
}

}  // namespace geoshard
