#pragma once

#include <cstddef>

#include "core/function_ref.hpp"
#include "io/formats/table_file.hpp"
#include "movement/events/event.hpp"

namespace geoshard {

/// How many of the column's first values state a place that passes the test.
std::size_t count_places(const TableSchema& schema, std::size_t column,
                         FunctionRef<bool(const Event&)> test);

/// Whether any of them is a point, and not an id or another shape.
bool holds_points(const TableSchema& schema, std::size_t column);

}  // namespace geoshard
