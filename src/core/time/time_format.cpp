// Tells the format of a column of times from a sample of it.

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "core/time/day_number.hpp"
#include "core/time/time_parser.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

/// Of a recent decade, and with more decimals than seconds are usually given.
bool looks_like_day_number(const std::string& value) {
  const auto time_us = time_of_day_number(value);
  const std::size_t mark = value.find_first_of(".,");
  return time_us && *time_us > 0 && civil_time(*time_us).year < 2100 && mark != std::string::npos &&
         value.size() - mark > 4;
}

std::size_t count_readable(std::span<const std::string> values, const std::string& format,
                           const TimeZone& zone) {
  const TimeParser parser(format, zone);
  return std::ranges::count_if(
      values, [&](const std::string& value) { return parser.parse(value).has_value(); });
}

/// Digits such as 202006300800 are a date, unless they are no date of our era. A count of seconds
/// is one only by chance, so a few that are no date are bad rows.
bool are_mostly_packed_dates(std::span<const std::string> values) {
  const TimeParser iso;
  const auto dates = std::ranges::count_if(values, [&](const std::string& value) {
    return (value.starts_with("19") || value.starts_with("20")) && iso.parse(value);
  });
  return 3 * dates >= 2 * std::ssize(values);
}

/// The unit that puts the middle value before the year 5138.
std::string epoch_format(std::span<const std::string> values) {
  std::vector<double> sizes;
  for (const std::string& value : values) {
    if (const auto number = parse_number(value)) sizes.push_back(std::abs(*number));
  }
  std::ranges::sort(sizes);
  const double size = sizes.empty() ? 0 : sizes[sizes.size() / 2];
  if (size < 1e11) return "epoch";
  if (size < 1e14) return "epoch-ms";
  return size < 1e17 ? "epoch-us" : "epoch-ns";
}

}  // namespace

std::string detect_time_format(std::span<const std::string> values, const TimeZone& zone,
                               std::string_view known_order) {
  std::string epoch = epoch_format(values);
  const std::size_t as_epoch = count_readable(values, epoch, zone);
  const std::size_t as_iso = count_readable(values, "iso", zone);
  const std::size_t as_day_first = count_readable(values, "day-first", zone);
  const std::size_t as_month_first = count_readable(values, "month-first", zone);
  const std::size_t most = std::max({as_epoch, as_iso, as_day_first, as_month_first});
  if (as_iso == most && (as_epoch < most || most == 0)) return "iso";
  if (as_epoch == most) {
    if (are_mostly_packed_dates(values)) return "iso";
    const auto day_number = std::ranges::find_if(values, looks_like_day_number);
    const bool all_could_be = std::ranges::all_of(
        values, [](const std::string& value) { return time_of_day_number(value) > 0; });
    if (day_number == values.end() || !all_could_be) return epoch;
    throw Error(
        "cannot tell whether " + excerpt(*day_number) + " counts seconds or a spreadsheet's days",
        "give --time-format spreadsheet or --time-format epoch");
  }
  if (as_day_first != as_month_first) return as_day_first == most ? "day-first" : "month-first";

  const TimeParser day_first("day-first", zone);
  const auto example = std::ranges::find_if(values, [&](const std::string& value) {
    return day_first.parse(value) && trim(value).find_first_of("0123456789") == 0;
  });
  // Nobody writes the month first between full stops.
  if (example == values.end() || trim(*example).find('.') <= 2) return "day-first";
  if (!known_order.empty()) return std::string(known_order);
  throw Error("cannot tell whether " + excerpt(*example) + " has the day or the month first",
              "give --time-format day-first or --time-format month-first");
}

}  // namespace geoshard
