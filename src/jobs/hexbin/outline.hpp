#pragma once

#include <span>

#include "geometry/geometry.hpp"

namespace geoshard::hexbin {

/// For Grid::find_corners: a screen shows no more.
constexpr double precision_on_map = 0.02;

/// A cell as a polygon within [-180, 180]: cut in two if it crosses the antimeridian, and closed
/// along the map's edge if it holds a pole. Takes what Grid::find_corners gives.
GeometryView outline(std::span<const Point> corners, GeometryBuilder& builder);

}  // namespace geoshard::hexbin
