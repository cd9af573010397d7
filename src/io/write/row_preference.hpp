#pragma once

#include <functional>
#include <span>
#include <string>

#include "io/write/result_sample.hpp"

namespace geoshard {

/// Which rows a map keeps of a table that is too large for it.
struct RowPreference {
  std::string description;
  std::function<Claim(std::span<const Value> row)> claim_of;
};

/// It goes by the columns' names, so that a job's table is cut in the same way when it is drawn
/// from its file.
RowPreference preference_for(std::span<const Column> columns);

/// Of the values, and not of a row's key, which may depend on its rank.
std::uint64_t hash_of_values(std::span<const Value> row);

}  // namespace geoshard
