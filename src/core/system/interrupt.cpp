#include "core/system/interrupt.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <string_view>

namespace geoshard {
namespace {

/// A list that a signal handler may walk at any time, so slots are reused but never freed.
struct Slot {
  std::atomic<const char*> path;
  Slot* next;
};

constexpr std::array stop_signals = {SIGTERM, SIGINT, SIGHUP, SIGUSR1};
constexpr std::array fatal_signals = {SIGPIPE, SIGQUIT, SIGXCPU, SIGALRM, SIGUSR2};

std::atomic<Slot*> unfinished_files = nullptr;
std::atomic<int> holds = 0;
std::atomic<int> held_signal = 0;
std::atomic<int> graceful_stops = 0;
std::atomic<bool> stop_requested = false;
std::atomic<bool> announces = false;

void on_signal(int signal) {
  const bool is_stop = std::ranges::count(stop_signals, signal) > 0;
  if (is_stop && graceful_stops > 0 && !stop_requested.exchange(true)) return;
  held_signal = signal;
  if (holds > 0) return;
  for (const Slot* slot = unfinished_files; slot != nullptr; slot = slot->next) {
    if (const char* const name = slot->path) unlink(name);
  }
  if (!is_stop) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  if (announces) {
    constexpr std::string_view message = "error: stopped by a signal; no output is half written\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  } else {
    // A launcher stops listening as soon as one rank has failed, and rank 0 has yet to speak.
    poll(nullptr, 0, 500);
  }
  _exit(1);
}

bool replace_unfinished_file(const char* from, const char* to) {
  for (Slot* slot = unfinished_files; slot != nullptr; slot = slot->next) {
    const char* expected = from;
    if (slot->path.compare_exchange_strong(expected, to)) return true;
  }
  return false;
}

}  // namespace

bool is_ignored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void handle_interrupts(bool announce) {
  announces = announce;
  const auto handle = [](int signal) {
    if (!is_ignored(signal)) std::signal(signal, on_signal);
  };
  std::ranges::for_each(stop_signals, handle);
  std::ranges::for_each(fatal_signals, handle);
  // A write beyond `ulimit -f` then fails like one to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

RemovedOnInterrupt::RemovedOnInterrupt(std::string path) : path_(std::move(path)) {
  if (replace_unfinished_file(nullptr, path_.c_str())) return;
  auto* const slot = new Slot{path_.c_str(), unfinished_files};
  while (!unfinished_files.compare_exchange_weak(slot->next, slot)) {
  }
}

RemovedOnInterrupt::~RemovedOnInterrupt() { replace_unfinished_file(path_.c_str(), nullptr); }

HeldInterrupts::HeldInterrupts() { ++holds; }

HeldInterrupts::~HeldInterrupts() {
  if (--holds == 0 && held_signal != 0) std::raise(held_signal.exchange(0));
}

GracefulStop::GracefulStop() { ++graceful_stops; }
GracefulStop::~GracefulStop() { --graceful_stops; }
bool GracefulStop::requested() { return stop_requested; }

}  // namespace geoshard
