#include "io/read/columns/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include <cctype>
#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/formats/field_kinds.hpp"

namespace geoshard {
namespace {

using Names = std::initializer_list<std::string_view>;

/// "Longitude (deg)" as "longitude".
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(with_plain_spaces(name.substr(0, name.find_first_of("(["))));
  std::erase_if(plain, [](char c) {
    return c == ' ' || c == '_' || c == '-' || c == '.' || c == ':' || c == '/';
  });
  return plain;
}

bool has_name(std::string_view column, std::string_view usual_name) {
  for (std::size_t dot = 0; dot != std::string_view::npos; column.remove_prefix(dot + 1)) {
    if (plain_name(column) == usual_name) return true;
    dot = column.find('.');
  }
  return false;
}

std::optional<std::size_t> coordinate_column(const TableSchema& schema, const std::string& given,
                                             std::string_view flag, Names usual_names) {
  if (!given.empty()) return column_named(schema, given, flag);
  const auto columns = columns_like(schema, {usual_names.begin(), usual_names.size()});
  if (columns.empty()) return std::nullopt;
  const auto last_word = [&](std::size_t column) {
    const std::string_view name = schema.columns[column];
    return plain_name(name.substr(name.rfind('.') + 1));
  };
  if (columns.size() > 1 && last_word(columns[0]) == last_word(columns[1])) {
    throw Error(fmt::format("{}: columns {} ({}) and {} ({}) could both be meant", schema.path,
                            columns[0], excerpt(schema.columns[columns[0]]), columns[1],
                            excerpt(schema.columns[columns[1]])),
                fmt::format("give {} the name or number of one", flag));
  }
  return columns[0];
}

}  // namespace

std::string list_columns(const TableSchema& schema) {
  constexpr std::size_t most = 40;
  std::string list =
      schema.has_header ? "the columns are " : "the file has no header; its columns are ";
  for (std::size_t i = 0; i < std::min(schema.columns.size(), most); ++i) {
    list +=
        (i == 0 ? "" : ", ") + (schema.has_header ? excerpt(schema.columns[i]) : schema.columns[i]);
    if (!schema.has_header && !schema.sample.empty())
      list += " (" + excerpt(schema.sample[0][i]) + ")";
  }
  return schema.columns.size() > most ? list + ", ..." : list;
}

std::string flag_value(const TableSchema& schema, std::size_t column) {
  const std::string& name = schema.columns[column];
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.';
  };
  const auto is_awkward = [](unsigned char c) { return c < ' ' || c == ',' || c == '\''; };
  if (name.empty() || name[0] == '-' || std::ranges::any_of(name, is_awkward) ||
      std::ranges::count(schema.columns, name) > 1) {
    return std::to_string(column);
  }
  return std::ranges::all_of(name, is_plain) ? name : "'" + name + "'";
}

std::optional<std::size_t> find_column(const TableSchema& schema, std::string_view name,
                                       std::string_view flag) {
  const std::vector<std::string>& columns = schema.columns;
  for (const bool exactly : {true, false}) {
    const auto is_meant = [&](const std::string& column) {
      return exactly ? column == name
                     : lower_case(with_plain_spaces(column)) ==
                           lower_case(with_plain_spaces(trim(name)));
    };
    const auto matches = std::ranges::count_if(columns, is_meant);
    if (matches == 1) return std::ranges::find_if(columns, is_meant) - columns.begin();
    if (matches > 1) {
      throw Error(fmt::format("{}: {} columns are named {}", schema.path, matches, excerpt(name)),
                  fmt::format("give {} the column's number, counted from 0", flag));
    }
  }
  const auto number = parse_integer(name);
  if (number && *number >= 0 && std::cmp_less(*number, columns.size())) return *number;
  return std::nullopt;
}

std::size_t column_named(const TableSchema& schema, std::string_view name, std::string_view flag) {
  if (const auto column = find_column(schema, name, flag)) return *column;
  const auto similar = nearest(name, schema.columns);
  throw Error(fmt::format("{}: there is no column {} for {}", schema.path, excerpt(name), flag),
              (similar ? "did you mean " + excerpt(*similar) + "? " : "") + list_columns(schema));
}

std::vector<std::size_t> columns_like(const TableSchema& schema,
                                      std::span<const std::string_view> usual_names) {
  std::vector<std::size_t> found;
  for (const std::string_view usual_name : usual_names) {
    for (const bool whole_name : {true, false}) {
      for (std::size_t i = 0; i < schema.columns.size(); ++i) {
        const std::string& name = schema.columns[i];
        const bool matches =
            whole_name ? plain_name(name) == usual_name : has_name(name, usual_name);
        if (matches && std::ranges::count(found, i) == 0) found.push_back(i);
      }
    }
  }
  return found;
}

std::vector<std::string> sample_values(const TableSchema& schema, std::size_t column) {
  std::vector<std::string> values;
  for (const auto& row : schema.sample) {
    if (!states_nothing(row[column])) values.push_back(row[column]);
  }
  return values;
}

std::vector<std::string> words_of(std::string_view name) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::vector<std::string> words;
  char before = ' ';
  for (const char c : name) {
    if (is_lower(c) || is_upper(c)) {
      if (!is_upper(before) && !(is_lower(before) && is_lower(c))) words.emplace_back();
      words.back() += lower_case({&c, 1});
    }
    before = c;
  }
  return words;
}

bool is_of_ais(const TableSchema& schema) {
  return !columns_like(schema, std::array<std::string_view, 1>{"mmsi"}).empty();
}

bool is_of_movebank(const TableSchema& schema) {
  constexpr auto names = std::to_array<std::string_view>(
      {"locationlong", "individuallocalidentifier", "taglocalidentifier"});
  return !columns_like(schema, names).empty();
}

void append_id_part(std::string& id, std::size_t part, std::string_view text) {
  if (part > 0) id += '|';
  for (const char c : text) {
    if (c == '|' || c == '\\') id += '\\';
    id += c;
  }
}

std::optional<CoordinateColumns> find_coordinate_columns(const TableSchema& schema,
                                                         const InputOptions& options) {
  const auto lon = coordinate_column(
      schema, options.lon, "--lon",
      {"longitude", "lon", "lng", "long", "locationlong", "decimallongitude", "longitudedeg",
       "londeg", "gpslongitude", "gpslon", "pointx", "x", "easting"});
  const auto lat =
      coordinate_column(schema, options.lat, "--lat",
                        {"latitude", "lat", "locationlat", "decimallatitude", "latitudedeg",
                         "latdeg", "gpslatitude", "gpslat", "pointy", "y", "northing"});
  if (lon && lat && *lon != *lat) {
    const auto [lon_side, lat_side] = Hemisphere::find(schema, *lon, *lat);
    return CoordinateColumns{*lon, *lat, lon_side, lat_side};
  }
  if (options.lon.empty() && options.lat.empty()) return std::nullopt;
  throw Error(schema.path + ": cannot tell both coordinate columns",
              "give --lon and --lat; " + list_columns(schema));
}

std::optional<CoordinateColumns> likely_coordinate_columns(const TableSchema& schema) {
  if (schema.likely.places.size() != 1) return std::nullopt;
  const auto [lon, lat] = schema.likely.places[0];
  const auto [lon_side, lat_side] = Hemisphere::find(schema, lon, lat);
  return CoordinateColumns{lon, lat, lon_side, lat_side};
}

std::optional<std::size_t> find_geometry_column(const TableSchema& schema,
                                                const InputOptions& options) {
  if (!options.geometry.empty()) return column_named(schema, options.geometry, "--geometry");
  if (schema.geometry_column) return schema.geometry_column;
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    const std::vector<std::string> values = sample_values(schema, column);
    const std::size_t geometries = std::ranges::count_if(values, looks_like_geometry);
    if (geometries > 0 && geometries * 2 >= values.size()) return column;
  }
  constexpr std::array<std::string_view, 5> usual_names = {"wkt", "geometry", "geom", "thegeom",
                                                           "wkb"};
  const auto named = columns_like(schema, usual_names);
  return named.empty() ? std::nullopt : std::optional(named[0]);
}

}  // namespace geoshard
