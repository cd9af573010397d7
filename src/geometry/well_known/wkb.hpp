#pragma once

#include <bit>
#include <cmath>
#include <string>

#include "core/bytes.hpp"
#include "geometry/geometry.hpp"
#include "geometry/well_known/stated_paths.hpp"

namespace geoshard {

/// Reads ISO or extended WKB in either byte order, dropping Z and M. Otherwise as `read_wkt`.
GeometryView read_wkb(Bytes wkb, GeometryBuilder& builder);
GeometryView read_wkb(Bytes wkb, GeometryBuilder& builder, Mendings& mendings);

/// Whether it is a finite point of two dimensions in this machine's byte order, which needs no
/// parser. If so, `point` gets it.
inline bool read_plain_wkb_point(Bytes wkb, Point& point) {
  constexpr char order = std::endian::native == std::endian::little ? 1 : 0;
  if (wkb.size() != 5 + sizeof(Point) || wkb[0] != order ||
      load<std::uint32_t>(wkb.data() + 1) != 1)
    return false;
  point = load<Point>(wkb.data() + 5);
  return std::isfinite(point.x) && std::isfinite(point.y);
}

void append_wkb(std::string& out, GeometryView geometry);

// The next three take what `append_wkb` wrote.

GeometryType type_of_wkb(Bytes wkb);
Box box_of_wkb(Bytes wkb);

/// Appends a point, line or polygon as the only member of a multi-geometry.
void append_multi_wkb(std::string& out, Bytes wkb);

}  // namespace geoshard
