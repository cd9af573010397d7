#pragma once

#include <optional>
#include <span>

#include "io/formats/table_format.hpp"
#include "pairs/record.hpp"

namespace geoshard::pairs {

/// What a job has found about two rows.
struct PairRow {
  PerSide<const Record*> records{};          ///< Null for a side that is missing.
  std::span<const Value> values;             ///< Of the job's own columns; those left out are null.
  std::optional<GeometryView> shape;         ///< One that the job has made, as it is written,
  std::optional<GeometryView> shape_on_map;  ///< and in the common system, if there is a map.

  // For a job that shares totals out.
  std::optional<double> target_share;  ///< The part of the target's values that goes to the source.
  double weight = 1;                   ///< In a mean.
};

}  // namespace geoshard::pairs
