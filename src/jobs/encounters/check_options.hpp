#pragma once

#include "geoshard/encounters.hpp"

namespace geoshard::encounters {

/// Throws a UsageError for a value out of range, or for options that do not go together.
void check_options(const EncountersOptions& options);

}  // namespace geoshard::encounters
