#pragma once

#include "movement/zones/zones.hpp"

namespace geoshard {

// Collective. If the run is to have a map, they hand it the zones, for its background.

void sample_zones(Job& job, const Zones& zones);

/// Rows of `read_zone_rows` in WGS84.
void sample_zones(Job& job, SpreadLayer& zones);

}  // namespace geoshard
