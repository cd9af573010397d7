#pragma once

#include <string>

namespace geoshard {

/// Makes the signals that end a process remove unfinished files first. SIGTERM, SIGINT, SIGHUP and
/// SIGUSR1 then give exit code 1. A signal that the caller ignores, as nohup does, stays ignored.
/// Only the program calls this; the library leaves a caller's handlers alone.
void handle_interrupts(bool announce);

bool is_ignored(int signal);

/// Names a file that an interrupt must not leave behind, for as long as this object lives.
class RemovedOnInterrupt {
 public:
  explicit RemovedOnInterrupt(std::string path);
  RemovedOnInterrupt(const RemovedOnInterrupt&) = delete;
  RemovedOnInterrupt& operator=(const RemovedOnInterrupt&) = delete;
  ~RemovedOnInterrupt();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// While one lives, an interrupt waits, so that a short step is done whole.
class HeldInterrupts {
 public:
  HeldInterrupts();
  HeldInterrupts(const HeldInterrupts&) = delete;
  HeldInterrupts& operator=(const HeldInterrupts&) = delete;
  ~HeldInterrupts();
};

/// While one lives, the first interrupt only sets `requested`, so that a stream can stop in order.
class GracefulStop {
 public:
  GracefulStop();
  GracefulStop(const GracefulStop&) = delete;
  GracefulStop& operator=(const GracefulStop&) = delete;
  ~GracefulStop();

  static bool requested();
};

}  // namespace geoshard
