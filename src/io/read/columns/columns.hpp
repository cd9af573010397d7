#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time/time_parser.hpp"
#include "io/formats/table_file.hpp"
#include "io/read/columns/hemisphere.hpp"

namespace geoshard {

/// For a hint: "the columns are ...".
std::string list_columns(const TableSchema& schema);

/// For a hint: its name as a shell takes it, or its number if a flag could not name it.
std::string flag_value(const TableSchema& schema, std::size_t column);

/// The column that a user names, in any letter case, or gives by 0-based number. The error for a
/// missing one names `flag` and lists the columns.
std::size_t column_named(const TableSchema& schema, std::string_view name, std::string_view flag);

/// The same, with nothing for a missing one.
std::optional<std::size_t> find_column(const TableSchema& schema, std::string_view name,
                                       std::string_view flag);

/// The columns that have one of these usual names, best first. Names are written in lower case
/// without punctuation ("vehicleid"), and also match the end of a dotted path.
std::vector<std::size_t> columns_like(const TableSchema& schema,
                                      std::span<const std::string_view> usual_names);

/// The column's values in the sample, without those that state nothing.
std::vector<std::string> sample_values(const TableSchema& schema, std::size_t column);

/// The words of a column's name in lower case: "gpsTime (UTC)" has gps, time and utc.
std::vector<std::string> words_of(std::string_view name);

/// Whether it has the columns of a Movebank export.
bool is_of_movebank(const TableSchema& schema);

/// Whether it has the ship's number of an AIS feed.
bool is_of_ais(const TableSchema& schema);

/// The clock of times that state no offset: `--input-timezone`; else the zone that the format, a
/// well-known layout or the columns' names state; else `--timezone`.
TimeZone input_zone(const TableSchema& schema, std::span<const std::size_t> time_columns,
                    const InputOptions& options);

/// The same for input that is no table.
TimeZone input_zone(const InputOptions& options);

/// "day-first" or "month-first" if the input's files together show that of the column; else empty.
std::string date_order_of(const TableSchema& schema, std::size_t column);

/// A parser for one time column, or for several as a TimeJoiner joins them. It follows
/// `--time-format` and `input_zone`, and otherwise the sample.
TimeParser time_parser_for(const TableSchema& schema, std::span<const std::size_t> columns,
                           const InputOptions& options);

/// Adds part number `part` to a composite id: joined by '|', with '|' and '\\' escaped.
void append_id_part(std::string& id, std::size_t part, std::string_view text);

struct CoordinateColumns {
  std::size_t lon = 0;
  std::size_t lat = 0;
  Hemisphere lon_side;
  Hemisphere lat_side;
};

/// From `--lon` and `--lat`, or by their usual names.
std::optional<CoordinateColumns> find_coordinate_columns(const TableSchema& schema,
                                                         const InputOptions& options);

/// The last resort, where the table has no geometry either.
std::optional<CoordinateColumns> likely_coordinate_columns(const TableSchema& schema);

/// From `--geometry`, the format, or the first column whose sample is WKT, WKB or GeoJSON.
std::optional<std::size_t> find_geometry_column(const TableSchema& schema,
                                                const InputOptions& options);

}  // namespace geoshard
