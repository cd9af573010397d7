#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/time/time.hpp"
#include "geometry/building.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/crs.hpp"
#include "geoshard/cluster.hpp"
#include "io/formats/table_format.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"

// What the job's tables have in common.

namespace geoshard::cluster {

/// The types that the tables take from the input.
struct ColumnKinds {
  IdKinds ids;
  bool calendar_times = true;  ///< If not, they are plain numbers of seconds.

  bool operator==(const ColumnKinds&) const = default;
};

/// A column of object ids and one of trajectory ids.
inline void add_id_columns(std::vector<Column>& columns, IdKinds kinds, std::string object,
                           std::string trajectory) {
  const auto type = [](bool integer) {
    return integer ? Column::Type::integer : Column::Type::text;
  };
  columns.push_back({std::move(object), type(kinds.integer_objects)});
  columns.push_back({std::move(trajectory), type(kinds.integer_trajectories)});
}

inline void add_integer_columns(std::vector<Column>& columns,
                                std::initializer_list<const char*> names) {
  for (const char* name : names) columns.push_back({name, Column::Type::integer});
}

inline void add_time_columns(std::vector<Column>& columns, ColumnKinds kinds,
                             std::initializer_list<const char*> names) {
  const auto type = kinds.calendar_times ? Column::Type::time : Column::Type::integer;
  for (const char* name : names) columns.push_back({name, type});
}

inline void add_times(std::vector<Value>& row, ColumnKinds kinds,
                      std::initializer_list<std::int64_t> times_s) {
  for (const std::int64_t time_s : times_s) {
    row.emplace_back(kinds.calendar_times ? time_s * second_us : time_s);
  }
}

inline void add_ids(std::vector<Value>& row, IdKinds kinds, const Name& name) {
  const auto value = [](std::string_view id, bool integer) {
    return integer ? Value(*parse_integer(id)) : Value(id);
  };
  row.push_back(value(name.object, kinds.integer_objects));
  row.push_back(value(name.trajectory, kinds.integer_trajectories));
}

inline void add_integers(std::vector<Value>& row, std::initializer_list<std::int64_t> values) {
  row.insert(row.end(), values.begin(), values.end());
}

/// In degrees it goes the short way round, and is cut at the antimeridian.
inline GeometryView path_through(std::span<const Point> points, bool is_planar,
                                 GeometryBuilder& builder) {
  const GeometryView line = line_of(points, builder);
  return is_planar ? line : cut_at_antimeridian(line, LongEdges::shortest, builder);
}

/// Ends a table with its geometry column.
inline TableLayout layout_of(std::string role, std::vector<Column> columns,
                             const ClusterOptions& options) {
  columns.push_back({"geometry", Column::Type::geometry});
  return {std::move(role), std::move(columns), options.planar ? options.positions.crs : wgs84};
}

}  // namespace geoshard::cluster
