#pragma once

#include <cstdint>
#include <string>

namespace geoshard {

std::string host_name();

/// One rank's share of what the SLURM allocation, the cgroup or the machine offers, less a margin.
std::uint64_t default_memory_bytes(int ranks_on_this_host);

std::string default_scratch_folder();

/// The most that this process has had resident.
std::uint64_t peak_memory_bytes();

/// The value of an environment variable, or nothing.
std::string environment(const char* name);

}  // namespace geoshard
