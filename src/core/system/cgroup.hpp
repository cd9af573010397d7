#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace geoshard {

// The limits that a container or a service manager has set: the least of this process's control
// group and those above it, in version 2 or 1. `root` is where /proc and /sys are looked for.

/// The hard limit, or the one beyond which the group is throttled (`memory.high`).
std::optional<std::uint64_t> cgroup_memory_bytes(const std::string& root = {});

/// The CPU quota, as a number of cores that may be busy all the time.
std::optional<double> cgroup_cores(const std::string& root = {});

}  // namespace geoshard
