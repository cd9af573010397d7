#pragma once

#include <filesystem>

namespace geoshard {

/// In a wheel, points the libraries at the files that came with them, which lie beside the
/// program's `folder`. Does nothing in any other build.
void use_bundled_data(const std::filesystem::path& folder);

}  // namespace geoshard
