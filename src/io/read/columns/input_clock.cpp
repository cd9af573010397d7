// The part of columns.hpp that tells which clock and format a table's times are in.

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/read/columns/columns.hpp"
#include "io/read/columns/time_columns.hpp"

namespace geoshard {
namespace {

/// The "-05:00" of "Date Time, GMT-05:00"; empty if no offset follows the mark of UTC.
std::string offset_in(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::size_t mark = std::min(lower.find("utc"), lower.find("gmt"));
  if (mark == std::string::npos) return {};
  std::string rest = with_plain_spaces(name.substr(mark + 3));
  std::erase(rest, ' ');
  for (const std::string_view dash : {"\u2212", "\u2013"}) {
    if (rest.starts_with(dash)) rest.replace(0, dash.size(), "-");
  }
  const std::string offset = rest.substr(0, rest.find_first_not_of("0123456789:.,", 1));
  if (offset.size() < 2 || (offset[0] != '+' && offset[0] != '-')) return {};
  std::string whole = offset.substr(0, offset.find_last_not_of(".,") + 1);
  if (TimeParser().parse("2000-01-01T00:00" + whole)) return whole;
  throw Error("cannot read the offset from UTC in the heading " + excerpt(name),
              "give it as in --input-timezone +05:30");
}

/// Some exports put a zone beside local times, and others beside times in UTC.
void refuse_zone_in_another_column(const TableSchema& schema) {
  constexpr auto names =
      std::to_array<std::string_view>({"timezone", "tz", "tzname", "timezoneid", "utcoffset",
                                       "gmtoffset", "tzoffset", "timezoneoffset"});
  const auto is_not_utc = [](const std::string& zone) {
    return zone.find_first_of("123456789") != std::string::npos ||
           (!names_utc(zone) && zone.find_first_not_of(" +-0:.Z") != std::string::npos);
  };
  for (const std::size_t column : columns_like(schema, names)) {
    const std::vector<std::string> zones = sample_values(schema, column);
    const auto zone = std::ranges::find_if(zones, is_not_utc);
    if (zone == zones.end()) continue;
    throw Error(schema.path + ": the times state no zone, and the column " +
                    excerpt(schema.columns[column]) + " has " + excerpt(*zone),
                "give --input-timezone UTC if they are in UTC, and otherwise their zone");
  }
}

/// The zone that a flag or the file gives for times that state none.
std::optional<TimeZone> known_zone(const TableSchema& schema,
                                   std::span<const std::size_t> time_columns,
                                   const InputOptions& options) {
  if (!options.input_timezone.empty()) return input_zone(options);
  const auto by_flag = options.timezone.empty() ? std::nullopt : std::optional(input_zone(options));
  for (const std::size_t column : time_columns) {
    const std::string& name = schema.columns[column];
    if (names_utc(name)) return TimeZone(offset_in(name));
    if (lower_case(name).find("local") != std::string::npos) return by_flag;
  }
  const bool is_utc = schema.times_in_utc || is_of_movebank(schema) || is_of_ais(schema);
  return is_utc ? TimeZone() : by_flag;
}

}  // namespace

TimeZone input_zone(const InputOptions& options) {
  return TimeZone(options.input_timezone.empty() ? options.timezone : options.input_timezone);
}

TimeZone input_zone(const TableSchema& schema, std::span<const std::size_t> time_columns,
                    const InputOptions& options) {
  return known_zone(schema, time_columns, options).value_or(TimeZone());
}

std::string date_order_of(const TableSchema& schema, std::size_t column) {
  const auto known = schema.date_orders.find(lower_case(schema.columns[column]));
  return known == schema.date_orders.end() ? "" : known->second;
}

TimeParser time_parser_for(const TableSchema& schema, std::span<const std::size_t> columns,
                           const InputOptions& options) {
  const TimeZone zone = input_zone(schema, columns, options);
  if (options.layout == "esri" && options.time_format.empty())
    return TimeParser("%y%m%d %H%M%S", zone);
  TimeJoiner joiner(schema, columns);
  std::vector<std::string> values;
  for (const auto& row : schema.sample) {
    const auto text = joiner.join([&](std::size_t i) { return std::string_view(row[columns[i]]); });
    if (text) values.emplace_back(*text);
  }
  std::string format = options.time_format;
  try {
    if (format.empty())
      format = detect_time_format(values, zone, date_order_of(schema, columns[0]));
  } catch (const Error& error) {
    throw Error(schema.path + ": " + error.what(), error.hint());
  }
  if (!values.empty() && !known_zone(schema, columns, options)) {
    const auto read_in = [&](const char* other) {
      return TimeParser(format, TimeZone(other)).parse(values[0]);
    };
    if (read_in("+00:00") != read_in("+01:00")) refuse_zone_in_another_column(schema);
  }
  return TimeParser(format, zone);
}

}  // namespace geoshard
