#pragma once

#include "geoshard/trips.hpp"

namespace geoshard::trips {

/// Throws a UsageError for a value out of range, or for options that do not go together.
void check_options(const TripsOptions& options);

}  // namespace geoshard::trips
