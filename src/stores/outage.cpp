#include "stores/outage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "core/system/interrupt.hpp"
#include "geoshard/error.hpp"

namespace geoshard {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

void Outage::note(const std::string& cause) {
  if (!since_) {
    since_ = Clock::now();
    if (policy_.warn) policy_.warn(cause + "; retrying");
  }
  const std::chrono::duration<double> away = Clock::now() - *since_;
  if (policy_.timeout_s && away.count() >= *policy_.timeout_s) {
    throw Error(fmt::format("{}; gave up after {:.0f} s", cause, away.count()), policy_.hint);
  }
}

void Outage::back_off(const std::string& cause) {
  note(cause);
  // Waiting as long as it has been away doubles the pause each time.
  const auto now = Clock::now();
  const auto until = now + std::clamp<Clock::duration>(now - *since_, 100ms, 5s);
  while (Clock::now() < until) {
    if (GracefulStop::requested()) {
      // The cause may have passed during the pause.
      if (!std::exchange(has_had_last_try_, true)) return;
      throw Error("stopped with results still to deliver: " + cause,
                  "a run that resumes from --checkpoint delivers them");
    }
    std::this_thread::sleep_for(50ms);
  }
}

}  // namespace geoshard
