#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "io/formats/table_file.hpp"

namespace geoshard {

// The columns of `--zones`. `wanted` is the value of the flag that names one, or empty.

/// The names of the groups.
std::size_t find_name_column(const TableSchema& schema, const std::string& wanted);

/// The ids of polygons, if they have any that events can be taken to mean.
std::optional<std::size_t> find_layer_id_column(const TableSchema& schema,
                                                const std::string& wanted);

/// The ids in an operator's list of stations.
std::optional<std::size_t> find_station_id_column(const TableSchema& schema);

/// The ids of a lookup table.
std::size_t find_table_id_column(const TableSchema& schema, const std::string& wanted);

}  // namespace geoshard
