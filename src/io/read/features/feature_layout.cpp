#include "io/read/features/feature_layout.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/formats/geometry_field.hpp"
#include "io/read/columns/likely_columns.hpp"
#include "io/read/columns/position_columns.hpp"

namespace geoshard {
namespace {

/// Names that people choose come before those that programs add.
constexpr auto usual_id_names =
    std::to_array<std::string_view>({"geoid", "osmid", "locationid", "zoneid", "id", "featureid",
                                     "uid", "uuid", "objectid", "gid", "fid", "ogcfid", "rowid"});

std::vector<std::size_t> find_id_columns(const TableSchema& schema, const InputOptions& options,
                                         const FeatureLayout& layout) {
  std::vector<std::size_t> columns;
  if (options.dedupe && !options.id.empty() && options.id[0] == id_of_file) return columns;
  columns.reserve(options.id.size());
  for (const std::string& name : options.id) columns.push_back(column_named(schema, name, "--id"));
  if (!columns.empty()) return columns;
  if (schema.id_column) return {*schema.id_column};
  if (!schema.has_header) {
    if (layout.geometry && schema.columns.size() - schema.path_columns > 1)
      columns.push_back(*layout.geometry == 0 ? 1 : 0);
    return columns;
  }
  if (!layout.geometry) {
    // As stop_id goes with stop_lon.
    const std::vector<std::string> words = words_of(schema.columns[layout.coordinates.lon]);
    const std::string own_name = words.size() > 1 ? words[0] + "id" : "";
    if (!own_name.empty())
      columns = columns_like(schema, std::array<std::string_view, 1>{own_name});
  }
  if (columns.empty()) columns = columns_like(schema, usual_id_names);
  if (columns.size() > 1) columns.resize(1);
  return columns;
}

/// The system that the column's first geometry states.
std::string first_stated_crs(const TableSchema& schema, std::size_t column) {
  for (const std::string& value : sample_values(schema, column)) {
    try {
      return GeometryField::stated_crs(value);
    } catch (const Error&) {
      continue;  // The row is rejected when it is read, with its line.
    }
  }
  return {};
}

/// Formats that assume WGS84 are often written with projected coordinates.
bool is_mostly_beyond_degrees(const TableSchema& schema, std::size_t column) {
  constexpr std::size_t enough_rows = 25;
  GeometryField reader("", "", true);
  int balance = 0;
  for (std::size_t row = 0; row < std::min(schema.sample.size(), enough_rows); ++row) {
    try {
      const auto geometry = reader.read(schema.sample[row][column]);
      if (geometry && !geometry->empty()) balance += can_be_degrees(geometry->box()) ? -1 : 1;
    } catch (const Error&) {
      continue;  // The sample cuts long geometries short.
    }
  }
  return balance > 0;
}

std::optional<CoordinateColumns> coordinate_columns(const TableSchema& schema,
                                                    const InputOptions& options) {
  const auto named = find_coordinate_columns(schema, options);
  return named ? named : likely_coordinate_columns(schema);
}

bool names_a_longitude(const std::string& column) {
  const std::string name = lower_case(column);
  return name.find("lon") != std::string::npos || name.find("lng") != std::string::npos;
}

}  // namespace

FeatureLayout find_feature_layout(const TableSchema& schema, const InputOptions& options,
                                  bool crs_is_fallback) {
  FeatureLayout layout;
  layout.crs = layout.unlabelled_crs = schema.crs.empty() ? options.crs : schema.crs;
  if (options.lon.empty() && options.lat.empty()) {
    layout.geometry = find_geometry_column(schema, options);
  } else if (!options.geometry.empty()) {
    throw UsageError("--geometry cannot be combined with --lon and --lat");
  }

  if (layout.geometry) {
    const std::string stated = first_stated_crs(schema, *layout.geometry);
    if (!stated.empty()) {
      layout.crs = stated;
    } else if (schema.crs == wgs84 && is_mostly_beyond_degrees(schema, *layout.geometry)) {
      layout.crs = layout.unlabelled_crs = options.crs;
    }
    if (layout.unlabelled_crs.empty()) layout.unlabelled_crs = stated;
  } else if (const auto coordinates = coordinate_columns(schema, options)) {
    layout.coordinates = *coordinates;
    // A format's system is that of its geometry column, and not of its attributes.
    if (schema.geometry_column) layout.crs = options.crs;
    if (layout.crs.empty() && names_a_longitude(schema.columns[coordinates->lon])) {
      layout.crs = wgs84;
    }
  } else {
    const std::string flags = likely_place_flags(schema);
    if (!flags.empty()) {
      throw Error(schema.path + ": cannot tell which columns hold the geometry", "give " + flags);
    }
    throw Error(schema.path + ": found neither a geometry column nor longitude and latitude",
                "name a column of WKT or WKB with --geometry, or two with --lon and --lat");
  }
  if (!crs_is_fallback && !options.crs.empty() && !is_same_crs(layout.crs, options.crs)) {
    layout.overridden_crs = layout.crs;
    layout.crs = layout.unlabelled_crs = options.crs;
  }
  require_map(layout.crs);
  layout.id = find_id_columns(schema, options, layout);
  return layout;
}

}  // namespace geoshard
