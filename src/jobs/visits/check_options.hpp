#pragma once

#include "geoshard/visits.hpp"

namespace geoshard::visits {

/// Throws a UsageError for a value out of range, or for options that do not go together.
void check_options(const VisitsOptions& options);

}  // namespace geoshard::visits
