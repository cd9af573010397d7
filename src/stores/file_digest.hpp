#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/job.hpp"
#include "io/read/input.hpp"

namespace geoshard::stores {

/// Collective. A hash of each file's bytes and its companions', the same on any number of ranks.
std::vector<std::uint64_t> digest_files(Job& job, geoshard::Input& input);

/// On the rank that reads it. That of a plain file with the same content. The input needs a second
/// reading.
std::uint64_t digest_of_pipe(geoshard::Input& input, std::size_t file);

}  // namespace geoshard::stores
