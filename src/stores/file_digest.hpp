#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/input_files.hpp"
#include "mpi/job.hpp"

namespace geoshard::stores {

/// Collective. A hash of each file's bytes and its companions', the same on any number of ranks.
std::vector<std::uint64_t> digest_files(Job& job, std::span<const InputFile> files);

}  // namespace geoshard::stores
