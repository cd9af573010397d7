#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "geometry/geometry.hpp"

namespace geoshard {

/// Why the geometry is invalid by the Simple Features rules, and where: "Self-intersection[1 1]".
/// Nothing if it is valid.
std::optional<std::string> invalidity_of(GeometryView geometry);

/// Whether the polygons of a collection that has no other members would make a valid multi-polygon.
bool is_valid_as_one_area(GeometryView polygons);

/// What becomes of polygons that enclose nothing, if the geometry has no other area.
enum class Collapsed : std::uint8_t {
  keep,  ///< As the lines or points that they are.
  drop,
};

/// A valid geometry by its structure: the union of the polygons, each its shell less its holes. A
/// hole that lies wholly off its shell is an island, and a line of no length is a point. The result
/// may be of another type, or empty. `geometry` may be the builder's latest. Throws an Error for
/// rings that are too tangled.
GeometryView repair(GeometryView geometry, GeometryBuilder& builder,
                    Collapsed collapsed = Collapsed::keep);

}  // namespace geoshard
