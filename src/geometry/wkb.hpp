#pragma once

#include <string>

#include "core/bytes.hpp"
#include "geometry/geometry.hpp"

namespace geoshard {

/// Reads ISO or extended WKB in either byte order, dropping Z and M. Throws as `read_wkt` does.
GeometryView read_wkb(Bytes wkb, GeometryBuilder& builder);

void append_wkb(std::string& out, GeometryView geometry);

// The next two take what `append_wkb` wrote.

GeometryType type_of_wkb(Bytes wkb);

/// Appends a point, line or polygon as the only member of a multi-geometry.
void append_multi_wkb(std::string& out, Bytes wkb);

}  // namespace geoshard
