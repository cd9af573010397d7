#include "io/read/columns/position_columns.hpp"

#include <algorithm>
#include <array>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/read/columns/time_columns.hpp"

namespace geoshard {
namespace {

// From the most specific name to the barest.
constexpr auto id_names = std::to_array<std::string_view>({"vehicleid",
                                                           "mmsi",
                                                           "individuallocalidentifier",
                                                           "taglocalidentifier",
                                                           "objid",
                                                           "deviceid",
                                                           "unitid",
                                                           "carid",
                                                           "taxiid",
                                                           "busid",
                                                           "vesselid",
                                                           "shipid",
                                                           "animalid",
                                                           "individualid",
                                                           "userid",
                                                           "driverid",
                                                           "icao24",
                                                           "imei",
                                                           "vehicleref",
                                                           "vehicle",
                                                           "device",
                                                           "uid",
                                                           "trackid",
                                                           "tripid",
                                                           "trajid",
                                                           "trajectoryid",
                                                           "id",
                                                           "objectid"});
// These may also be a mere attribute, so they yield to any of the above that names an object.
constexpr auto weak_id_names = std::to_array<std::string_view>(
    {"user",   "username", "individual", "animal",        "birdid",      "bird",      "tagid",
     "tag",    "personid", "person",     "participantid", "participant", "subjectid", "subject",
     "vessel", "ship",     "boat",       "taxi",          "bus",         "truck",     "car",
     "unit",   "tracker",  "plate",      "registration",  "callsign",    "driver"});
constexpr auto bare_id_names = std::to_array<std::string_view>({"id", "objectid"});
constexpr auto trip_names = std::to_array<std::string_view>(
    {"tripid", "journeyid", "rideid", "tripno", "tripnumber", "datedvehiclejourneyref"});
constexpr auto trajectory_names = std::to_array<std::string_view>({"trajid", "trajectoryid"});

template <class Test>
bool mostly(const TableSchema& schema, std::size_t column, Test test) {
  const std::vector<std::string> values = sample_values(schema, column);
  return static_cast<std::size_t>(std::ranges::count_if(values, test)) * 2 > values.size();
}

std::size_t own_width(const TableSchema& schema) {
  return schema.columns.size() - schema.path_columns;
}

/// obj_id[,traj_id],t,lon,lat, of which all but the coordinates are integers.
bool has_numbered_layout(const TableSchema& schema) {
  const std::size_t width = own_width(schema);
  if (schema.has_header || (width != 4 && width != 5)) return false;
  for (std::size_t column = 0; column + 2 < width; ++column) {
    if (!mostly(schema, column, [](auto& text) { return parse_integer(text).has_value(); }))
      return false;
  }
  return true;
}

/// Its packed coordinates would pass for decimal degrees.
void refuse_unannounced_esri_layout(const TableSchema& schema, const InputOptions& input) {
  const auto is_six_digits = [](const std::string& text) {
    return text.size() == 6 && parse_integer(text);
  };
  if (!schema.has_header && own_width(schema) >= 8 && input.layout.empty() && input.lon.empty() &&
      mostly(schema, 1, is_six_digits) && mostly(schema, 2, is_six_digits)) {
    throw Error(schema.path +
                    ": this looks like Esri's layout, whose coordinates are packed degrees, "
                    "minutes and seconds",
                "give --input-layout esri, or name the columns with --id, --time, --lon and --lat");
  }
}

std::vector<std::size_t> columns_named(const TableSchema& schema,
                                       const std::vector<std::string>& names,
                                       std::string_view flag) {
  std::vector<std::size_t> columns(names.size());
  std::ranges::transform(names, columns.begin(),
                         [&](const std::string& name) { return column_named(schema, name, flag); });
  return columns;
}

bool repeats_in_sample(const TableSchema& schema, std::size_t column) {
  std::vector<std::string> values = sample_values(schema, column);
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

bool has_bare_name(const TableSchema& schema, std::size_t column) {
  return std::ranges::count(columns_like(schema, bare_id_names), column) > 0;
}

/// Best first. A bare `id` that never repeats is the row's, if another column can be the object's.
std::vector<std::size_t> id_candidates(const TableSchema& schema) {
  std::vector<std::size_t> found = columns_like(schema, id_names);
  if (!found.empty() && !has_bare_name(schema, found[0])) return found;
  for (const std::size_t column : columns_like(schema, weak_id_names)) {
    if (std::ranges::count(found, column) == 0 && repeats_in_sample(schema, column)) {
      found.push_back(column);
    }
  }
  std::ranges::stable_partition(
      found, [&](std::size_t column) { return repeats_in_sample(schema, column); });
  return found;
}

}  // namespace

bool may_number_rows(const TableSchema& schema, const PositionColumns& columns) {
  constexpr std::size_t least_rows = 5;
  const std::size_t used = 1 + columns.time.size() + (columns.coordinates ? 2 : 1);
  return columns.id.size() == 1 && has_bare_name(schema, columns.id[0]) &&
         schema.sample.size() >= least_rows && schema.columns.size() > used;
}

std::optional<std::size_t> unused_trip_column(const TableSchema& schema,
                                              const PositionColumns& columns) {
  for (const std::size_t column : columns_like(schema, trip_names)) {
    if (std::ranges::count(columns.id, column) > 0) return std::nullopt;
    if (!sample_values(schema, column).empty()) return column;
  }
  return std::nullopt;
}

std::vector<std::size_t> position_time_columns(const TableSchema& schema,
                                               const InputOptions& input) {
  if (input.time.empty() && has_numbered_layout(schema)) return {own_width(schema) - 3};
  return find_time_columns(schema, input);
}

PositionColumns find_position_columns(const TableSchema& schema, const InputOptions& input) {
  refuse_unannounced_esri_layout(schema, input);
  const bool is_numbered = has_numbered_layout(schema);
  const std::size_t width = own_width(schema);
  PositionColumns found{.other_ids = id_candidates(schema),
                        .time = position_time_columns(schema, input)};

  if (!input.id.empty()) {
    if (input.id[0] != id_of_file) found.id = columns_named(schema, input.id, "--id");
  } else if (schema.id_column || is_numbered) {
    found.id = {schema.id_column.value_or(0)};
  } else if (!found.other_ids.empty()) {
    found.id = {found.other_ids[0]};
  } else if (schema.likely.is_id_sure) {
    found.id = {schema.likely.ids[0]};
  }
  std::erase_if(found.other_ids,
                [&](std::size_t column) { return std::ranges::count(found.id, column) > 0; });

  if (is_numbered && width == 5) found.trajectory = 1;
  for (const std::size_t column : columns_like(schema, trajectory_names)) {
    if (!found.trajectory && std::ranges::count(found.id, column) == 0) found.trajectory = column;
  }

  // A layer's own points are in its CRS; its attribute columns may be in any.
  const bool prefers_geometry =
      input.lon.empty() && input.lat.empty() && (!input.geometry.empty() || schema.geometry_column);
  if (!prefers_geometry) found.coordinates = find_coordinate_columns(schema, input);
  if (!found.coordinates) found.geometry = find_geometry_column(schema, input);
  if (!found.coordinates && !found.geometry && is_numbered)
    found.coordinates = {width - 2, width - 1};
  if (!found.coordinates && !found.geometry) found.coordinates = likely_coordinate_columns(schema);
  return found;
}

std::string describe(const PositionColumns& columns, const TableSchema& schema) {
  std::string text;
  const auto add = [&](const char* role, const std::vector<std::size_t>& chosen) {
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      text += i > 0 ? " + " : std::string(text.empty() ? "" : ", ") + role + " ";
      text += excerpt(schema.columns[chosen[i]]);
    }
  };
  add("id", columns.id);
  if (columns.trajectory) add("trajectory", {*columns.trajectory});
  add("time", columns.time);
  if (columns.coordinates) {
    const auto& [lon, lat, lon_side, lat_side] = *columns.coordinates;
    add("lon", lon_side.column ? std::vector{lon, *lon_side.column} : std::vector{lon});
    add("lat", lat_side.column ? std::vector{lat, *lat_side.column} : std::vector{lat});
  }
  if (columns.geometry) add("geometry", {*columns.geometry});
  return text;
}

}  // namespace geoshard
