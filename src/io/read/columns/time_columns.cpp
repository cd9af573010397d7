#include "io/read/columns/time_columns.hpp"

#include <algorithm>
#include <array>

#include "core/numbers/number.hpp"
#include "core/plain_id.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/read/columns/columns.hpp"

namespace geoshard {
namespace {

using Columns = std::vector<std::size_t>;
using Names = std::initializer_list<std::string_view>;

// From the most specific name to the barest.
constexpr auto time_names = std::to_array<std::string_view>(
    {"basedatetime", "timestamp", "timestamputc", "datetime", "datetimeutc", "recordedat",
     "recordedattime", "gpstime", "fixtime", "trackedat", "timestampms", "utctime", "timeutc",
     "time", "unixtime", "epoch", "ts", "t"});
constexpr auto date_names = std::to_array<std::string_view>(
    {"date", "dateutc", "utcdate", "gpsdate", "gmtdate", "dategmt", "localdate", "day"});
constexpr auto clock_names = std::to_array<std::string_view>(
    {"gmttime", "timegmt", "localtime", "timelocal", "timeofday", "clock", "clocktime", "hhmmss",
     "hour", "uhrzeit", "zeit", "heure", "hora"});
constexpr auto hour_names = std::to_array<std::string_view>({"hour", "hr", "hh", "hourutc"});

Columns named(const TableSchema& schema, Names names) {
  return columns_like(schema, {names.begin(), names.size()});
}

/// Spreadsheets and databases give a time of day the date that they count from.
std::string_view without_stand_in_date(std::string_view text) {
  for (const std::string_view date :
       {"1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01", "1970-01-01", "1899/12/30",
        "1899/12/31", "12/30/1899", "12/31/1899", "30/12/1899", "31/12/1899", "30.12.1899",
        "31.12.1899", "1/1/1900", "01/01/1900", "1/0/1900"}) {
    if (text.size() > date.size() + 1 && text.starts_with(date)) {
      return text.substr(date.size() + 1);
    }
  }
  return text;
}

/// Likewise they give a date the time of midnight.
std::string_view without_midnight(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::size_t start = text.find_last_of("T ", colon);
  if (colon == std::string_view::npos || start == std::string_view::npos) return text;
  const std::string_view clock = text.substr(start + 1);
  const bool is_midnight =
      clock.find_first_not_of("0:.+Z") == std::string_view::npos || clock == "12:00:00 AM";
  return is_midnight ? text.substr(0, start) : text;
}

bool is_clock(std::string_view text) {
  text = without_stand_in_date(text);
  if (text.find(':') > 2) return false;
  // A zone's abbreviation may follow, which only that zone's parser would take.
  while (!text.empty() && text.back() >= 'A' && text.back() <= 'Z') text.remove_suffix(1);
  return TimeParser().parse("2000-01-01 " + std::string(text)).has_value();
}

/// Also 081005 and 08.10.05, which only a column's name tells from other numbers.
bool may_be_clock(std::string_view text) {
  return is_clock(text) || TimeParser().parse("2000-01-01 " + std::string(text)) ||
         (parse_integer(text) && text.size() <= 6);
}

std::optional<std::int64_t> calendar_time(std::string_view text) {
  const auto time_us = TimeParser("day-first").parse(text);
  return time_us ? time_us : TimeParser("month-first").parse(text);
}

bool is_date_alone(std::string_view text) {
  const auto time_us = calendar_time(without_midnight(text));
  return time_us && *time_us % day_us == 0;
}

bool is_date_with_clock(std::string_view text) {
  return text.find(':') != std::string_view::npos && calendar_time(text) && !is_date_alone(text);
}

bool is_small_number(std::string_view text) {
  const auto number = parse_number(text, text.find(',') == std::string_view::npos ? '.' : ',');
  return number && *number < 100'000;
}

/// Seconds or a thousandth, millionth or billionth of them, from 2001 to 2040.
bool is_recent_epoch(std::string_view text) {
  double count = parse_number(text).value_or(0);
  for (int unit = 0; unit < 3 && count > 1e11; ++unit) count /= 1000;
  return count >= 1e9 && count < 2.2e9;
}

bool hints_at_time(std::string_view name) {
  constexpr auto hints = std::to_array<std::string_view>(
      {"ts", "epoch", "unix", "utc", "at", "date", "seen", "updated", "contact", "when", "zeit"});
  return lower_case(name).find("time") != std::string::npos ||
         std::ranges::any_of(words_of(name), [&](const std::string& word) {
           return std::ranges::count(hints, word) > 0;
         });
}

using Test = bool (*)(std::string_view);

/// The share of the column's sample that passes the test; 0 without a sample.
double share(const TableSchema& schema, std::size_t column, Test test) {
  const std::vector<std::string> values = sample_values(schema, column);
  const auto passed =
      std::ranges::count_if(values, [test](const std::string& value) { return test(trim(value)); });
  return passed == 0 ? 0 : static_cast<double>(passed) / static_cast<double>(values.size());
}

bool mostly(const TableSchema& schema, std::size_t column, Test test) {
  return share(schema, column, test) > 0.5;
}

/// Whether one of the column's first values passes, which spares a look at all of most columns.
bool begins_with(const TableSchema& schema, std::size_t column, Test test) {
  int left = 10;
  for (auto row = schema.sample.begin(); row != schema.sample.end() && left > 0; ++row) {
    if (states_nothing((*row)[column])) continue;
    if (test(trim((*row)[column]))) return true;
    --left;
  }
  return false;
}

Columns all_that_mostly(const TableSchema& schema, Test test) {
  Columns found;
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    if (mostly(schema, column, test)) found.push_back(column);
  }
  return found;
}

/// The first of each list, for as long as there is one.
Columns leading_parts(std::initializer_list<Columns> parts) {
  Columns found;
  for (const Columns& part : parts) {
    if (part.empty()) break;
    found.push_back(part.front());
  }
  return found;
}

Columns date_parts(const TableSchema& schema) {
  const Columns parts =
      leading_parts({named(schema, {"year", "yr", "yyyy"}), named(schema, {"month", "mon", "mo"}),
                     named(schema, {"day", "dy", "dd"})});
  return parts.size() == 3 && mostly(schema, parts[2], is_small_number) ? parts : Columns();
}

Columns clock_parts(const TableSchema& schema) {
  const Columns parts =
      leading_parts({columns_like(schema, hour_names), named(schema, {"minute", "min", "mn"}),
                     named(schema, {"second", "sec", "ss"})});
  return !parts.empty() && mostly(schema, parts[0], is_small_number) ? parts : Columns();
}

Columns joined(Columns date, const Columns& clock) {
  date.insert(date.end(), clock.begin(), clock.end());
  return date;
}

Columns named_dates(const TableSchema& schema) {
  Columns dates = columns_like(schema, date_names);
  // The day of a month or of a study is no date.
  std::erase_if(dates, [&](std::size_t column) {
    return lower_case(schema.columns[column]) == "day" && mostly(schema, column, is_small_number);
  });
  return dates;
}

/// A date in UTC does not go with a local clock, so like is paired with like.
Columns with_its_date(const TableSchema& schema, const Columns& clocks) {
  Columns dates = named_dates(schema);
  if (dates.empty()) {
    if (const Columns parts = date_parts(schema); !parts.empty()) return joined(parts, {clocks[0]});
    dates = all_that_mostly(schema, is_date_alone);
    std::erase(dates, clocks[0]);
    if (dates.size() != 1) return {};
  }
  for (const std::size_t clock : clocks) {
    for (const std::size_t date : dates) {
      if (names_utc(schema.columns[date]) == names_utc(schema.columns[clock])) return {date, clock};
    }
  }
  const bool is_local = lower_case(schema.columns[dates[0]]).find("local") != std::string::npos;
  return is_local ? Columns() : Columns{dates[0], clocks[0]};
}

/// The date alone only if no other column may hold its clock.
Columns with_its_clock(const TableSchema& schema, const Columns& date) {
  if (const Columns parts = clock_parts(schema); !parts.empty()) return joined(date, parts);
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    if (std::ranges::count(date, column) > 0) continue;
    const std::vector<std::string> words = words_of(schema.columns[column]);
    const bool is_named_time = std::ranges::count(words, "time") > 0;
    if (mostly(schema, column, is_clock) || mostly(schema, column, is_date_with_clock) ||
        (is_named_time && !sample_values(schema, column).empty())) {
      return {};
    }
  }
  return date;
}

Columns detect(const TableSchema& schema) {
  const Columns times = columns_like(schema, time_names);
  const Columns dates = named_dates(schema);
  const Columns parts = date_parts(schema);
  const bool has_date = !dates.empty() || !parts.empty();
  const auto holds_clock = [&](std::size_t column) {
    return mostly(schema, column, has_date ? may_be_clock : is_clock);
  };
  // A busy feed may well have all of its sample at midnight, but then no clock moves beside it.
  const auto holds_date_alone = [&](std::size_t column) {
    if (share(schema, column, is_date_alone) < 1) return false;
    if (schema.sample[0][column].find(':') == std::string::npos) return true;
    return std::ranges::any_of(
        joined(times, columns_like(schema, clock_names)), [&](std::size_t other) {
          const std::vector<std::string> values = sample_values(schema, other);
          return mostly(schema, other, is_clock) &&
                 std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
        });
  };

  if (!times.empty() && !holds_clock(times[0]) && !holds_date_alone(times[0])) {
    // Beside a date, a small number is a part of the day in some unit, and no time since 1970.
    return has_date && mostly(schema, times[0], is_small_number) ? Columns() : Columns{times[0]};
  }
  if (times.empty() && !dates.empty() && mostly(schema, dates[0], is_date_with_clock)) {
    return {dates[0]};
  }

  Columns clocks = joined(times, columns_like(schema, clock_names));
  const Columns hours = clock_parts(schema);
  std::erase_if(clocks, [&](std::size_t column) {
    return !holds_clock(column) || std::ranges::count(hours, column) > 0;
  });
  if (!clocks.empty()) {
    const Columns found = with_its_date(schema, clocks);
    // Times that are counted from 1970 by their writer need no other date.
    const bool stands_alone = found.empty() && !has_date && !times.empty() &&
                              mostly(schema, times[0], is_date_with_clock);
    return stands_alone ? Columns{times[0]} : found;
  }
  if (!has_date && times.empty()) return {};
  return with_its_clock(schema, !times.empty()   ? Columns{times[0]}
                                : !dates.empty() ? Columns{dates[0]}
                                                 : parts);
}

}  // namespace

bool names_utc(std::string_view name) {
  return std::ranges::any_of(words_of(name), [](std::string word) {
    for (const std::string_view part : {"timestamp", "time", "date"}) {
      if (const std::size_t at = word.find(part); at != std::string::npos) {
        word.erase(at, part.size());
      }
    }
    return word == "utc" || word == "gmt" || word == "zulu";
  });
}

std::vector<std::vector<std::size_t>> time_columns_by_values(const TableSchema& schema) {
  std::vector<Columns> found;
  if (!columns_like(schema, time_names).empty() || !named_dates(schema).empty() ||
      !date_parts(schema).empty()) {
    return found;
  }
  const auto of_columns = [&schema](Test test) {
    Columns columns;
    for (std::size_t column = 0; column < schema.columns.size(); ++column) {
      if (begins_with(schema, column, test) && mostly(schema, column, test))
        columns.push_back(column);
    }
    return columns;
  };
  for (const std::size_t column : of_columns(is_date_with_clock)) found.push_back({column});
  for (const std::size_t date : of_columns(is_date_alone)) {
    for (const std::size_t clock : of_columns(is_clock)) {
      if (date != clock) found.push_back({date, clock});
    }
  }
  // Ids have as many digits, so a name must at least hint at a time.
  for (const std::size_t column : of_columns(is_recent_epoch)) {
    if (!schema.has_header || hints_at_time(schema.columns[column])) found.push_back({column});
  }
  return found;
}

std::vector<std::size_t> find_time_columns(const TableSchema& schema, const InputOptions& input) {
  if (input.time.empty()) {
    return schema.likely.times.size() == 1 ? schema.likely.times[0] : detect(schema);
  }
  Columns columns(input.time.size());
  std::ranges::transform(input.time, columns.begin(), [&](const std::string& name) {
    return column_named(schema, name, "--time");
  });
  if (columns.size() > 6) {
    throw UsageError("--time takes one column, a date and a time of day, or their parts",
                     "the most is YEAR,MONTH,DAY,HOUR,MINUTE,SECOND");
  }
  return columns;
}

TimeJoiner::TimeJoiner(const TableSchema& schema, std::span<const std::size_t> columns)
    : fields_(columns.size()) {
  if (fields_ > 4 || (fields_ > 2 && mostly(schema, columns[0], is_small_number))) date_fields_ = 3;
  if (fields_ <= date_fields_) return;
  // Only its name tells an hour from a clock such as 5, for 00:00:05.
  const std::size_t first = columns[date_fields_];
  has_clock_in_parts_ = fields_ > date_fields_ + 1 ||
                        (std::ranges::count(columns_like(schema, hour_names), first) > 0 &&
                         mostly(schema, first, is_small_number));
}

std::optional<std::string_view> TimeJoiner::join(FunctionRef<std::string_view(std::size_t)> field) {
  for (std::size_t i = 0; i < fields_; ++i) {
    if (states_nothing(field(i))) return std::nullopt;
  }
  if (fields_ == 1) return trim(field(0));
  text_ = without_midnight(plain_id(field(0)));
  for (std::size_t i = 1; i < date_fields_; ++i) append_part('-', field(i));
  if (has_clock_in_parts_) {
    for (std::size_t i = date_fields_; i < fields_; ++i) {
      append_part(i == date_fields_ ? ' ' : ':', field(i));
    }
    if (fields_ == date_fields_ + 1) text_ += ":00";
  } else if (fields_ > date_fields_) {
    text_.append(" ").append(without_stand_in_date(trim(field(date_fields_))));
  }
  return text_;
}

void TimeJoiner::append_part(char separator, std::string_view part) {
  part = plain_id(part);
  text_ += separator;
  if (part.size() == 1 || part[1] == '.' || part[1] == ',') text_ += '0';
  text_ += part;
}

}  // namespace geoshard
