#pragma once

#include <string>
#include <string_view>

#include "geometry/geometry.hpp"
#include "geometry/well_known/stated_paths.hpp"

namespace geoshard {

/// Reads WKT or EWKT of any simple-feature type, dropping Z and M, dividing arcs and closing rings.
/// Throws an Error that names the cause and the character, but not the row.
GeometryView read_wkt(std::string_view text, GeometryBuilder& builder);
GeometryView read_wkt(std::string_view text, GeometryBuilder& builder, Mendings& mendings);

void append_wkt(std::string& out, GeometryView geometry);

}  // namespace geoshard
