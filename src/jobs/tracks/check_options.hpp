#pragma once

#include "geoshard/tracks.hpp"

namespace geoshard::tracks {

/// Throws a UsageError for a value out of range, or for options that do not go together.
void check_options(const TracksOptions& options);

}  // namespace geoshard::tracks
