#pragma once

#include <ctime>

namespace geoshard {

inline double read_clock_s(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) * 1e-9);
}

inline double wall_clock_s() { return read_clock_s(CLOCK_MONOTONIC); }
inline double cpu_clock_s() { return read_clock_s(CLOCK_PROCESS_CPUTIME_ID); }

}  // namespace geoshard
