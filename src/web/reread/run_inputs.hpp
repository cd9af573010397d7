#pragma once

#include <optional>
#include <string>
#include <vector>

#include "web/reread/run.hpp"

// The shapes that a run's outputs only name.

namespace geoshard::web {

/// The "source" or "target" of a two-sided job, with the ids and kept columns of its output.
Layer read_side(const Run& run, const std::string& role);

/// Those of `traffic` or `visits`. Nothing if they have no geometry.
std::optional<Layer> read_zones(const Run& run);

/// Draws `cluster`'s segments through their positions.
void add_segment_lines(const Run& run, ResultSample& segments, std::vector<std::string>& notes);

}  // namespace geoshard::web
