#include "core/system/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard {

ChildProcess::ChildProcess(const std::vector<std::string>& command, const std::string& hint) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: " + system_message());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  const int failure = posix_spawnp(&process_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  output_ = ends[0];
  if (failure != 0) {
    close(output_);
    errno = failure;
    throw Error("cannot start " + command[0] + ": " + system_message(), hint);
  }
}

ChildProcess::~ChildProcess() {
  close(output_);
  if (process_ == 0) return;
  terminate();
  wait();
}

bool ChildProcess::read_more(std::string& text) const {
  std::array<char, 4096> buffer{};
  const ssize_t size = TEMP_FAILURE_RETRY(read(output_, buffer.data(), buffer.size()));
  if (size > 0) text.append(buffer.data(), size);
  return size > 0;
}

void ChildProcess::terminate() const {
  if (process_ != 0) kill(process_, SIGTERM);
}

int ChildProcess::wait() {
  int status = 0;
  const pid_t ended = TEMP_FAILURE_RETRY(waitpid(process_, &status, 0));
  process_ = 0;
  if (ended < 0) return 1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace geoshard
