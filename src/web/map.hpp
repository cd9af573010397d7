#pragma once

#include <string>
#include <vector>

#include "web/drawing.hpp"
#include "web/report.hpp"

namespace geoshard::web {

/// Whether runs of that command have a map.
bool has_map(const std::string& job);

/// Throws if this build cannot draw, so call it before the run.
void require_map_assets();

/// Throws a UsageError for what is no address of map tiles.
void check_tile_address(const std::string& address);

/// Of a run that took these samples. It reads no file.
Drawing drawing_of_run(const Report& report, std::vector<ResultSample> samples);

/// A page with a tab for each drawing, whose largest layers are cut until it is under 30 MB.
/// `tiles` may be empty.
std::string make_map(std::vector<Drawing> drawings, const std::string& tiles);

}  // namespace geoshard::web
