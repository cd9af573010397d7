#include "core/system/host.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "core/numbers/number.hpp"
#include "core/system/cgroup.hpp"

namespace geoshard {
namespace {

std::uint64_t slurm_limit_bytes() {
  const auto number = [](const char* name) { return parse_integer(environment(name)).value_or(0); };
  std::int64_t mebibytes = number("SLURM_MEM_PER_NODE");
  if (mebibytes <= 0) mebibytes = number("SLURM_MEM_PER_CPU") * number("SLURM_CPUS_ON_NODE");
  return mebibytes > 0 ? static_cast<std::uint64_t>(mebibytes) << 20 : UINT64_MAX;
}

std::uint64_t status_bytes(std::string_view name) {
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == name) status >> kibibytes;
  }
  return kibibytes << 10;
}

/// What `ulimit -v` and `ulimit -d` leave this process.
std::uint64_t address_space_left_bytes() {
  std::uint64_t least = UINT64_MAX;
  for (const auto& [resource, used] : {std::pair(RLIMIT_AS, "VmSize:"), {RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    least = std::min(least, limit.rlim_cur - std::min(status_bytes(used), limit.rlim_cur));
  }
  return least;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::uint64_t default_memory_bytes(int ranks_on_this_host) {
  const std::uint64_t machine_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const std::uint64_t host_bytes =
      std::min({machine_bytes, cgroup_memory_bytes().value_or(UINT64_MAX), slurm_limit_bytes()});
  // Those limits also count libraries yet to be loaded, and room that is reserved but never used.
  return std::min(host_bytes / ranks_on_this_host / 5 * 3, address_space_left_bytes() / 3);
}

std::string default_scratch_folder() {
  for (const char* const name : {"SLURM_TMPDIR", "TMPDIR"}) {
    if (std::string folder = environment(name); !folder.empty()) return folder;
  }
  return "/tmp";
}

// getrusage would report the launcher's peak if that was greater. A rank maps about 64 KiB of the
// shared memory of each rank on its host that it hears from, which takes no memory anew.
std::uint64_t peak_memory_bytes() {
  static std::uint64_t peak = 0;
  const std::uint64_t shared = status_bytes("RssShmem:");
  return peak = std::max(peak, status_bytes("VmHWM:") - shared);
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace geoshard
