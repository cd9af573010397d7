#include "cli/launch.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/system/cgroup.hpp"
#include "core/system/host.hpp"

namespace geoshard {
namespace {

std::optional<Launch> announced_by(const char* rank_variable, const char* size_variable) {
  const auto rank = parse_integer(environment(rank_variable));
  const auto size = parse_integer(environment(size_variable));
  if (!rank || !size) return std::nullopt;
  return Launch{true, static_cast<int>(*rank), static_cast<int>(*size)};
}

/// The shell of `srun --pty` is the task, and what is typed in it runs once, whatever the number of
/// tasks. Only a shell with job control puts a command in a process group of its own at a terminal.
bool is_typed_in_srun_shell() {
  if (environment("SLURM_PTY_PORT").empty() || getpgrp() == getsid(0)) return false;
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
  return terminal >= 0 && close(terminal) == 0;
}

/// A rank that waits for another keeps its core busy, so a part of a core is of no use.
int usable_cores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return static_cast<int>(std::clamp<double>(cgroup_cores().value_or(cores), 1, cores));
}

}  // namespace

Launch Launch::detect() {
  if (const auto launch = announced_by("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"))
    return *launch;
  std::optional<Launch> task = announced_by("PMI_RANK", "PMI_SIZE");
  // A batch script has SLURM_PROCID too, but only srun sets the size of a step.
  if (!task) task = announced_by("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  return task && task->size > 1 && !is_typed_in_srun_shell() ? *task : Launch();
}

void forget_launcher() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("PMI_") || text.starts_with("SLURM_STEP") ||
        (text.starts_with("PMIX_") && !text.starts_with("PMIX_MCA_"))) {
      names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

std::optional<int> ranks_named(std::string_view text) {
  if (text == "auto") return usable_cores();
  const auto ranks = parse_integer(text);
  if (!ranks || *ranks < 1 || *ranks > 4096) return std::nullopt;
  return static_cast<int>(*ranks);
}

}  // namespace geoshard
