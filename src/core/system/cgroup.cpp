#include "core/system/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <vector>

#include "core/text.hpp"

namespace geoshard {
namespace {

bool lists(const std::string& names, const std::string& name) {
  return std::ranges::count(split(names, ','), name) > 0;
}

/// This process's group in the hierarchy of a controller of version 1 or, for none, of version 2.
std::optional<std::string> own_group(const std::string& root, const std::string& controller) {
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (controller.empty() ? controllers.empty() : lists(controllers, controller)) return path;
  }
  return std::nullopt;
}

/// The folders of that group and of those above it, as far up as they are mounted.
std::vector<std::string> folders_of(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  const std::optional<std::string> group = own_group(root, controller);
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; group && std::getline(mounts, line);) {
    // ID PARENT DEVICE TOP PLACE OPTION... - TYPE SOURCE OPTIONS
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (controller.empty() ? type != "cgroup2"
                           : type != "cgroup" || !lists(fields.back(), controller)) {
      continue;
    }
    // A container without a cgroup namespace has only its own part of the tree mounted.
    const std::string top = fields[3] == "/" ? "" : fields[3];
    if (!(*group + "/").starts_with(top + "/")) continue;
    for (std::string below = group->substr(top.size());; below.erase(below.rfind('/'))) {
      folders.push_back(root + fields[4] + below);
      if (below.empty()) break;
    }
  }
  return folders;
}

template <class T>
void lower(std::optional<T>& least, T value) {
  least = std::min(least.value_or(value), value);
}

}  // namespace

// "No limit" is "max" in version 2, which reads as no number.

std::optional<std::uint64_t> cgroup_memory_bytes(const std::string& root) {
  std::optional<std::uint64_t> least;
  const auto take = [&least](const std::string& file) {
    if (std::uint64_t bytes = 0; std::ifstream(file) >> bytes) lower(least, bytes);
  };
  for (const std::string& folder : folders_of(root, "")) {
    take(folder + "/memory.max");
    take(folder + "/memory.high");
  }
  for (const std::string& folder : folders_of(root, "memory"))
    take(folder + "/memory.limit_in_bytes");
  return least;
}

std::optional<double> cgroup_cores(const std::string& root) {
  std::optional<double> least;
  double quota_us = 0;
  double period_us = 0;
  for (const std::string& folder : folders_of(root, "")) {
    if (std::ifstream(folder + "/cpu.max") >> quota_us >> period_us)
      lower(least, quota_us / period_us);
  }
  for (const std::string& folder : folders_of(root, "cpu")) {
    if (std::ifstream(folder + "/cpu.cfs_quota_us") >> quota_us && quota_us > 0 &&
        std::ifstream(folder + "/cpu.cfs_period_us") >> period_us) {
      lower(least, quota_us / period_us);
    }
  }
  return least;
}

}  // namespace geoshard
