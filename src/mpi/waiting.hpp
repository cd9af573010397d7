#pragma once

#include <cmath>

#include "core/system/clock.hpp"
#include "mpi/comm.hpp"

// What the sources of this folder share.

namespace geoshard {

/// Channels have the tags from the last one on.
enum Tag : std::uint8_t { stream_tag, alarm_tag, exchange_tag, tree_tag, first_channel_tag };

/// Throws for 2 GiB and more.
int message_size(std::uint64_t bytes);

/// Waits without spinning for long, which would take a core from a rank that still has work.
class Patience {
 public:
  explicit Patience(const Comm& comm);

  /// Call it whenever there was nothing to do.
  void pause() const;
  void start_anew() { start_s_ = wall_clock_s(); }

  /// Returns false if it gives up.
  bool wait_for(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE,
                double limit_s = HUGE_VAL) const;

 private:
  double longest_pause_s_;
  double start_s_ = wall_clock_s();
};

/// Books its lifetime as time inside MPI or, within another's, takes it back.
class Timer {
 public:
  enum class Kind : std::int8_t { inside = 1, outside = -1 };

  explicit Timer(Comm::Usage& usage, Kind kind = Kind::inside) : usage_(usage), kind_(kind) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  ~Timer() {
    usage_.wall_s += static_cast<int>(kind_) * (wall_clock_s() - wall_start_s_);
    usage_.cpu_s += static_cast<int>(kind_) * (cpu_clock_s() - cpu_start_s_);
  }

 private:
  Comm::Usage& usage_;
  Kind kind_;
  double wall_start_s_ = wall_clock_s();
  double cpu_start_s_ = cpu_clock_s();
};

/// Starts a collective with the roll call.
class Comm::Call {
 public:
  explicit Call(const Comm& comm) : timer_(comm.usage_) {
    ++comm.usage_.collectives;
    comm.roll_call();
  }

 private:
  Timer timer_;
};

/// Keeps the first exception of steps that others wait for, and skips those after it.
class Attempts {
 public:
  /// Whether all have succeeded.
  bool run(FunctionRef<void()> step) {
    try {
      if (!failure_) step();
    } catch (...) {
      failure_ = std::current_exception();
    }
    return !failure_;
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

}  // namespace geoshard
