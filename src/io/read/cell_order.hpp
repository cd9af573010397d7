#pragma once

#include "core/sort_key.hpp"
#include "io/formats/table_format.hpp"

namespace geoshard {

/// A cell as it is grouped and counted: NaN is null, and -0 is 0.
Value comparable(Value value);

/// Appends bytes that compare as the values do, null first.
void append_in_order(SortKey& key, const Value& value, ValueType type);

}  // namespace geoshard
