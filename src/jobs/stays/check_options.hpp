#pragma once

#include "geoshard/stays.hpp"

namespace geoshard::stays {

/// Throws a UsageError for a value out of range, or for options that do not go together.
void check_options(const StaysOptions& options);

}  // namespace geoshard::stays
