#pragma once

#include <string>

#include "web/drawing.hpp"

namespace geoshard::web {

/// A layer as layer.js reads it.
struct PackedLayer {
  std::string json;
  std::string elements;  ///< Of HTML: one for each column, and one for the shapes.
};

/// The elements' ids start with `id`.
PackedLayer pack(const Layer& layer, const std::string& id);

}  // namespace geoshard::web
