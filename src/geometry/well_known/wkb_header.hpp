#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "core/bytes.hpp"
#include "geometry/geometry.hpp"

namespace geoshard {

/// Starts a geometry's WKB, in this machine's byte order.
inline void put_wkb_header(std::string& wkb, GeometryType type) {
  put(wkb, std::endian::native == std::endian::little);
  put(wkb, static_cast<std::uint32_t>(type));
}

}  // namespace geoshard
