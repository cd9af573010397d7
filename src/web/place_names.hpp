#pragma once

#include <span>
#include <string>

#include "web/drawing.hpp"

namespace geoshard::web {

/// The world's largest places, and the largest of those near the layers' shapes, as a JSON list of
/// names, longitudes, latitudes and populations. The largest come first.
std::string place_names_json(std::span<const Drawing> drawings);

}  // namespace geoshard::web
