// The part of io/columns.hpp that tells which clock and format a table's times are in.

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/columns.hpp"
#include "io/time_columns.hpp"

namespace geoshard {
namespace {

constexpr std::array<std::string_view, 1> columns_of_ais = {"mmsi"};

/// The "-05:00" of "Date Time, GMT-05:00"; empty if no offset follows the mark of UTC.
std::string offset_in(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::size_t mark = std::min(lower.find("utc"), lower.find("gmt"));
  if (mark == std::string::npos) return {};
  const std::string_view rest = trim(name.substr(mark + 3));
  const std::string offset(rest.substr(0, rest.find_first_not_of("0123456789:", 1)));
  const bool has_sign = offset.starts_with('+') || offset.starts_with('-');
  return has_sign && TimeParser().parse("2000-01-01T00:00" + offset) ? offset : "";
}

}  // namespace

TimeZone input_zone(const InputOptions& options) {
  return TimeZone(options.input_timezone.empty() ? options.timezone : options.input_timezone);
}

TimeZone input_zone(const TableSchema& schema, std::span<const std::size_t> time_columns,
                    const InputOptions& options) {
  if (!options.input_timezone.empty()) return input_zone(options);
  for (const std::size_t column : time_columns) {
    const std::string& name = schema.columns[column];
    if (names_utc(name)) return TimeZone(offset_in(name));
    if (lower_case(name).find("local") != std::string::npos) return input_zone(options);
  }
  const bool is_utc = schema.times_in_utc || is_of_movebank(schema) ||
                      !columns_like(schema, columns_of_ais).empty();
  return is_utc ? TimeZone() : input_zone(options);
}

TimeParser time_parser_for(const TableSchema& schema, std::span<const std::size_t> columns,
                           const InputOptions& options) {
  const TimeZone zone = input_zone(schema, columns, options);
  if (!options.time_format.empty()) return TimeParser(options.time_format, zone);
  if (options.layout == "esri") return TimeParser("%y%m%d %H%M%S", zone);
  TimeJoiner joiner(schema, columns);
  std::vector<std::string> values;
  for (const auto& row : schema.sample) {
    const auto text = joiner.join([&](std::size_t i) { return std::string_view(row[columns[i]]); });
    if (text) values.emplace_back(*text);
  }
  try {
    return TimeParser(detect_time_format(values, zone), zone);
  } catch (const Error& error) {
    throw Error(schema.path + ": " + error.what(), error.hint());
  }
}

}  // namespace geoshard
