#include "cli/own_mpirun.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "cli/stream_handover.hpp"
#include "core/system/interrupt.hpp"

namespace geoshard {
namespace {

/// mpirun acts on some of a program's arguments, such as ":" and "--mca". So each gets this before
/// it, and one more, the first, consists of nothing else.
constexpr std::string_view argument_mark = "+";

/// What mpirun prints. Once the user knows why the job ends, the rest is only its notice of that.
class LauncherLog {
 public:
  explicit LauncherLog(int pipe) : pipe_(pipe) { fcntl(pipe, F_SETFL, O_NONBLOCK); }

  /// Negative after its end.
  int pipe() const { return pipe_; }

  void hold_back() { holds_back_ = true; }

  void pass_on() {
    std::array<char, 4096> block{};
    ssize_t size = 0;
    while ((size = read(pipe_, block.data(), block.size())) > 0) text_.append(block.data(), size);
    if (size == 0) pipe_ = -1;
    if (!holds_back_) show();
  }

  void show() {
    std::fwrite(text_.data(), 1, text_.size(), stderr);
    text_.clear();
  }

 private:
  int pipe_;
  bool holds_back_ = false;
  std::string text_;
};

/// mpirun answers SIGTERM by killing its ranks, but passes SIGUSR1 on, which lets a stream stop in
/// order. Returns whether the signal ends the job.
bool pass_on_signal(int signals, pid_t mpirun, bool stops_in_order) {
  signalfd_siginfo received{};
  if (read(signals, &received, sizeof received) <= 0) return false;
  const auto signal = static_cast<int>(received.ssi_signo);
  if (signal == SIGCHLD) return false;
  if (signal == SIGTSTP) {
    kill(mpirun, SIGTSTP);
    std::raise(SIGSTOP);
    kill(mpirun, SIGCONT);
    return false;
  }
  kill(mpirun, stops_in_order || signal == SIGUSR1 ? SIGUSR1 : SIGTERM);
  return true;
}

/// Returns mpirun's exit code.
int watch_over(pid_t mpirun, int signals, int handover, LauncherLog log, bool stops_in_order) {
  int rank_0 = -1;
  int status = 0;
  for (bool is_over = false; !is_over;) {
    is_over = waitpid(mpirun, &status, WNOHANG) != 0;
    std::array<pollfd, 4> events = {{{signals, POLLIN, 0},
                                     {handover, POLLIN, 0},
                                     {rank_0, POLLIN, 0},
                                     {log.pipe(), POLLIN, 0}}};
    poll(events.data(), events.size(), is_over ? 0 : -1);
    if (!is_over && events[0].revents != 0 && pass_on_signal(signals, mpirun, stops_in_order) &&
        rank_0 >= 0) {
      log.hold_back();
    }
    if (events[1].revents != 0) rank_0 = hand_over_standard_streams(handover);
    if (rank_0 >= 0) handover = -1;
    if (events[2].revents != 0) {
      if (rank_0_gave_its_error(rank_0)) log.hold_back();
      rank_0 = -1;
    }
    if (events[3].revents != 0) log.pass_on();
  }
  // geoshard itself exits with 0, 1 or 2. Anything else is a crash, which only mpirun can tell of.
  if (!WIFEXITED(status) || WEXITSTATUS(status) > 2) log.show();
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  std::fprintf(stderr, "error: mpirun was ended by signal %d\n", WTERMSIG(status));
  return 1;
}

std::vector<std::string> mpirun_command(int ranks, const std::vector<std::string>& words) {
  const std::string count = std::to_string(ranks);
  // A wheel's lies beside the program; any other has a whole path.
  const std::string mpirun = std::filesystem::path(words[0]).parent_path() / GEOSHARD_MPIRUN;
  std::vector<std::string> command = {
      mpirun,   "--oversubscribe",    "--bind-to", "none", "--stdin", "none",
      "--host", "localhost:" + count, "-n",        count,  words[0]};
  command.emplace_back(argument_mark);
  for (std::size_t i = 1; i < words.size(); ++i) command.emplace_back(argument_mark) += words[i];
  return command;
}

}  // namespace

std::vector<std::string> fork_for_mpirun(int ranks, const std::vector<std::string>& words) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  std::signal(SIGCHLD, SIG_DFL);
  // Only the signals that the caller does not ignore are passed on.
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGTSTP, SIGCHLD}) {
    if (!is_ignored(signal)) sigaddset(&awaited, signal);
  }
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const int handover = open_stream_handover();
  const int signals = signalfd(-1, &awaited, SFD_CLOEXEC);
  std::array<int, 2> log{};
  const pid_t child = signals < 0 || pipe2(log.data(), O_CLOEXEC) != 0 ? -1 : fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start mpirun");
  std::signal(SIGTTOU, SIG_IGN);
  if (child > 0) {
    close(log[1]);
    std::signal(SIGPIPE, SIG_IGN);
    std::exit(watch_over(child, signals, handover, LauncherLog(log[0]), words[1] == "traffic"));
  }
  setpgid(0, 0);  // Out of reach of the terminal's Ctrl-C and hangup.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  dup2(log[1], STDERR_FILENO);
  setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 0);
  setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 0);
  return mpirun_command(ranks, words);
}

std::vector<std::string> arguments_as_typed(std::vector<std::string> arguments) {
  if (arguments.empty() || arguments[0] != argument_mark) return arguments;
  arguments.erase(arguments.begin());
  for (std::string& argument : arguments) argument.erase(0, argument_mark.size());
  return arguments;
}

}  // namespace geoshard
