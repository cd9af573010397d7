#pragma once

#include <fmt/format.h>

#include <string>

// What the WKT and WKB readers have in common.

namespace geoshard {

inline constexpr int most_nested_collections = 64;

inline std::string nested_too_deep() {
  return fmt::format("collections are nested more than {} deep", most_nested_collections);
}

}  // namespace geoshard
