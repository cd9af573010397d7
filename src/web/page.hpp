#pragma once

#include <string>
#include <string_view>

namespace geoshard::web {

/// A file that is built in; empty if the build could not fetch it.
std::string_view asset(std::string_view name);

/// Whether the build could fetch what a map needs.
bool has_map_assets();

/// An element for unpack.js. In base 64, no text of a user's can end it.
std::string packed_element(std::string_view id, std::string_view content);

/// A whole map in one file. It loads nothing, unless it `uses_tiles`.
std::string map_page(std::string_view data_elements, bool uses_tiles);

std::string workbench_page();

}  // namespace geoshard::web
