#pragma once

#include "web/reread/run.hpp"

namespace geoshard::web {

/// Whether the run is one of join, near or overlay.
bool has_two_sides(const Report& report);

/// Adds a layer for each output that can be read back, and a note for each of the others.
void read_outputs(const Run& run, Drawing& drawing);

}  // namespace geoshard::web
