#pragma once

#include <cstdint>
#include <string>

#include "pairs/sides.hpp"

namespace geoshard::pairs {

/// Warns if a job that has that many results is probably not the one that its user meant.
/// `otherwise` explains an empty result where the sides themselves do not.
void warn_of_doubts(Job& job, const Sides& sides, std::uint64_t results,
                    const std::string& otherwise, bool need_to_meet = true);

}  // namespace geoshard::pairs
