#include "web/workbench/detached_job.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <thread>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/output_file.hpp"

namespace geoshard::web::workbench {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_for_json_lines() {
  std::vector<std::string> variables = {"GEOSHARD_MESSAGES=json"};
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("GEOSHARD_MESSAGES=")) variables.emplace_back(*entry);
  }
  return variables;
}

}  // namespace

pid_t start_detached(const std::vector<std::string>& command, const std::string& log) {
  const File file(std::fopen(log.c_str(), "axe"), std::fclose);
  if (!file || flock(fileno(file.get()), LOCK_EX) != 0) fail_to_write(log);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, fileno(file.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(file.get()), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  std::vector<std::string> words = command;
  std::vector<std::string> variables = environment_for_json_lines();
  pid_t process = 0;
  const int failure = posix_spawn(&process, words[0].c_str(), &actions, &attributes,
                                  pointers_to(words).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    errno = failure;
    throw Error("cannot start " + command[0] + ": " + system_message());
  }
  std::thread([process] { TEMP_FAILURE_RETRY(waitpid(process, nullptr, 0)); }).detach();
  return process;
}

bool is_still_writing(const std::string& log) {
  const File file(std::fopen(log.c_str(), "re"), std::fclose);
  return file && flock(fileno(file.get()), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool terminate_writer(pid_t process, const std::string& log) {
  std::error_code gone;
  return std::filesystem::equivalent(fmt::format("/proc/{}/fd/2", process), log, gone) &&
         kill(process, SIGTERM) == 0;
}

}  // namespace geoshard::web::workbench
