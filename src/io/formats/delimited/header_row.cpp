#include "io/formats/delimited/header_row.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "io/formats/field_kinds.hpp"

namespace geoshard {
namespace {

bool is_letter(char c) { return (c & 0x80) != 0 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

/// A name that a column of coordinates, times, ids or geometry often has, alone or as a word.
bool is_usual_name(std::string_view field) {
  constexpr auto words = std::to_array<std::string_view>(
      {"id", "lon", "lng", "long", "lat", "x", "y", "t", "wkt", "wkb", "geom", "mmsi", "count"});
  constexpr auto endings = std::to_array<std::string_view>(
      {"longitude", "latitude", "time", "timestamp", "date", "geometry", "easting", "northing"});
  std::string name = lower_case(field.substr(0, 60));
  std::ranges::replace_if(name, [](char c) { return !is_letter(c); }, ' ');
  return std::ranges::any_of(split(name, ' '), [&](const std::string& word) {
    return std::ranges::count(words, word) > 0 ||
           std::ranges::any_of(endings, [&](auto ending) { return word.ends_with(ending); });
  });
}

bool is_unit(std::string_view field) {
  constexpr auto units = std::to_array<std::string_view>(
      {"utc",     "gmt",     "deg",    "dd",     "m",       "km",
       "ft",      "s",       "sec",    "ms",     "m/s",     "km/h",
       "kn",      "knots",   "meters", "metres", "seconds", "decimal degrees",
       "iso8601", "iso 8601"});
  const std::string unit = lower_case(trim(field));
  const auto starts = [&unit](const char* start) { return unit.starts_with(start); };
  return std::ranges::count(units, unit) > 0 || starts("degree") || starts("deg_") ||
         starts("deg ") || starts("°") || starts("yyyy") || starts("dd/mm") || starts("mm/dd") ||
         starts("hh:mm") || unit.find(" since ") != std::string::npos ||
         ((starts("[") || starts("(")) && !looks_like_value(field) &&
          unit.find(',') == std::string::npos);
}

/// What a row holds where the data has values. A placeholder such as "-" counts as nothing.
struct Look {
  Look(const HeadRow& row, std::span<const std::size_t> value_columns)
      : filled(row.filled_fields()) {
    for (const std::size_t column : value_columns) {
      if (column >= row.fields.size() || states_nothing(row.fields[column])) continue;
      const std::string_view field = row.fields[column];
      if (looks_like_value(field)) {
        ++values;
        // Years may be names.
        has_measurement = has_measurement || !parse_integer(field);
        has_geometry = has_geometry || looks_like_geometry(field);
      } else if (std::ranges::any_of(field, is_letter)) {
        ++names;
        usual_names += is_usual_name(field) ? 1 : 0;
      }
    }
  }

  std::size_t filled;
  std::size_t values = 0;
  std::size_t names = 0;
  std::size_t usual_names = 0;
  bool has_measurement = false;
  bool has_geometry = false;
};

/// Whether one of the row's words comes again in its column, as an id or a placeholder does.
bool recurs(const HeadRow& row, std::span<const HeadRow> rows) {
  for (std::size_t column = 0; column < row.fields.size(); ++column) {
    const std::string_view field = row.fields[column];
    if (std::ranges::none_of(field, is_letter)) continue;
    const auto has_it = [&](const HeadRow& other) {
      return column < other.fields.size() && other.fields[column] == field &&
             other.whole != row.whole;
    };
    if (std::ranges::any_of(rows, has_it)) return true;
  }
  return false;
}

bool has_distinct_fields(const HeadRow& row) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(row.fields, [&seen](std::string_view field) {
    return trim(field).empty() || seen.insert(field).second;
  });
}

/// Whether a row that could be a header shows the one above it to be a title.
bool displaces(const HeadRow& later, const Look& look, const HeadRow& earlier, const Look& before) {
  if (look.usual_names != before.usual_names) return look.usual_names > before.usual_names;
  return look.values == 0 && has_distinct_fields(later) &&
         look.names + (earlier.is_comment() ? 1 : 0) > before.names;
}

/// With nothing but text, only its place tells the header.
const HeadRow* first_wide_row(std::span<const HeadRow> rows, std::size_t width) {
  const auto is_wide = [width](const HeadRow& row) { return row.filled_fields() * 2 > width; };
  const auto found = std::ranges::find_if(rows, is_wide);
  if (found != rows.end()) return &*found;
  return rows.empty() ? nullptr : rows.data();
}

}  // namespace

std::size_t HeadRow::filled_fields() const {
  return std::ranges::count_if(fields, [](auto field) { return !trim(field).empty(); });
}

std::vector<std::size_t> find_value_columns(std::span<const HeadRow> rows, std::size_t width) {
  std::vector<int> balance(width);
  int judged = 0;
  for (auto row = rows.rbegin(); row != rows.rend() && judged < 50; ++row) {
    if (row->fields.size() != width) continue;
    if (std::ranges::none_of(row->fields, looks_like_value)) continue;
    ++judged;
    for (std::size_t i = 0; i < width; ++i) {
      if (!states_nothing(row->fields[i])) balance[i] += looks_like_value(row->fields[i]) ? 1 : -1;
    }
  }
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < width; ++i) {
    if (balance[i] > 0) columns.push_back(i);
  }
  return columns;
}

const HeadRow* find_header(std::span<const HeadRow> rows, std::size_t width,
                           std::span<const std::size_t> value_columns) {
  if (value_columns.empty()) return first_wide_row(rows, width);
  const HeadRow* header = nullptr;
  bool may_follow_data = false;
  for (const HeadRow& row : rows) {
    if (header != nullptr && is_units_row(row, value_columns)) break;
    const Look look(row, value_columns);
    const bool is_wide = look.filled * 2 > width;
    const bool is_named = look.usual_names > 0 && !look.has_geometry &&
                          (look.values == 0 || (header == nullptr && !look.has_measurement));
    const bool is_data = look.has_geometry || (is_wide && look.values * 2 > value_columns.size());
    if (is_data && !is_named && !row.is_comment()) break;
    const bool could_be_header =
        is_wide && (is_named || (look.names > look.values && !look.has_measurement &&
                                 !may_follow_data && !recurs(row, rows)));
    if (could_be_header &&
        (header == nullptr || displaces(row, look, *header, Look(*header, value_columns)))) {
      header = &row;
    } else if (is_wide && !row.is_comment() && row.fields.size() == width) {
      may_follow_data = true;
    }
  }
  return header;
}

bool is_units_row(const HeadRow& row, std::span<const std::size_t> value_columns) {
  // ERDDAP writes 1 or 1e-3 for what has no unit.
  const auto units = std::ranges::count_if(value_columns, [&row](std::size_t column) {
    return column < row.fields.size() && is_unit(row.fields[column]);
  });
  return units >= 2 || (units == 1 && Look(row, value_columns).values == 0);
}

bool is_title(const HeadRow& row, std::span<const HeadRow> rows, std::size_t width) {
  if (row.is_comment() && row.fields.size() != width) return true;
  return width > 1 && row.filled_fields() == 1 && !looks_like_value(row.fields[0]) &&
         !trim(row.fields[0]).empty() && !recurs(row, rows);
}

}  // namespace geoshard
