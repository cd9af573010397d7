// The program that users call. It links no large library, so it costs no time, and it can set
// variables that the C library and Open MPI read while they load. geoshard-worker does the rest.

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cli/bundled_data.hpp"
#include "cli/launch.hpp"
#include "cli/own_mpirun.hpp"

namespace geoshard {
namespace {

void set_unless_set(const char* name, const char* value) { setenv(name, value, 0); }

/// The key "ranks" of a job file. A pipe is left for the worker to read.
int ranks_in_job_file(const std::string& path) {
  std::error_code unreachable;
  if (!std::filesystem::is_regular_file(path, unreachable)) return 1;
  const auto job = nlohmann::json::parse(std::ifstream(path), nullptr, false, true);
  if (!job.contains("ranks") || job["ranks"].is_structured()) return 1;
  const auto& ranks = job["ranks"];
  return ranks_named(ranks.is_string() ? ranks.get<std::string>() : ranks.dump()).value_or(1);
}

/// The worker reports a bad value.
int ranks_wanted(const std::vector<std::string>& words) {
  for (std::size_t i = 1; i < words.size() && words[i] != "--"; ++i) {
    if (words[i] == "--ranks" && i + 1 < words.size()) return ranks_named(words[i + 1]).value_or(1);
    if (words[i].starts_with("--ranks=")) return ranks_named(words[i].substr(8)).value_or(1);
  }
  if (words.size() < 3 || words[1] != "run") return 1;
  const auto file = std::find_if(words.begin() + 2, words.end(),
                                 [](const std::string& word) { return !word.starts_with('-'); });
  return file == words.end() ? 1 : ranks_in_job_file(*file);
}

/// Spares Open MPI its search for networks, which takes over a second.
void prepare_single_machine() {
  set_unless_set("OMPI_MCA_pml", "ob1");
  set_unless_set("OMPI_MCA_btl", "self,vader");
  set_unless_set("OMPI_MCA_mpi_yield_when_idle", "1");
  set_unless_set("UCX_MEM_EVENTS", "no");
}

/// Faulting memory in by 4 KiB pages takes a third of a large job. With these thresholds, the
/// greatest that malloc would choose by itself, chunks come from a heap that has huge pages.
void prefer_huge_pages() {
  set_unless_set("GLIBC_TUNABLES",
                 "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=0x2000000:"
                 "glibc.malloc.trim_threshold=0x4000000");
}

/// Otherwise the first file to be opened would get what is printed.
void plug_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Writing a result must still fail.
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// So a notebook's kernel that is killed leaves no job running.
void end_with_caller_if_asked() {
  constexpr const char* variable = "GEOSHARD_ENDS_WITH_CALLER";
  if (std::getenv(variable) != nullptr) prctl(PR_SET_PDEATHSIG, SIGTERM);
  unsetenv(variable);
}

int start(std::vector<std::string> words) {
  plug_closed_streams();
  std::signal(SIGXFSZ, SIG_IGN);
  set_unless_set("UCX_DEBUG_SIGNO", "0");  // Or it takes SIGHUP for itself, even under nohup.
  end_with_caller_if_asked();
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  words[0] = folder / "geoshard-worker";
  use_bundled_data(folder);
  prefer_huge_pages();
  if (!Launch::detect().by_launcher) {
    forget_launcher();
    prepare_single_machine();
    if (const int ranks = ranks_wanted(words); ranks > 1) words = fork_for_mpirun(ranks, words);
  }
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(pointers[0], pointers.data());
  std::perror(("error: cannot start " + words[0]).c_str());
  return 1;
}

}  // namespace
}  // namespace geoshard

int main(int argc, char** argv) {
  try {
    return geoshard::start({argv, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
