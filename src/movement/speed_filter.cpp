#include "movement/speed_filter.hpp"
#include "geometry/globe/step.hpp"

namespace geoshard {

void SpeedFilter::add(const HeldFix& next, Keep keep) {
  if (waiting_.empty() && follows(next, keep)) return;
  waiting_.push_back(next);
  if (waiting_.size() == leading_fixes) start_run(keep);
}

void SpeedFilter::end_vehicle(Keep keep) {
  while (!waiting_.empty()) start_run(keep);
  latest_.reset();
}

bool SpeedFilter::can_reach(const HeldFix& from, const HeldFix& to) const {
  return is_within_m(from.fix.place, to.fix.place,
                     max_speed_m_per_s_ * to_s(to.fix.time_us - from.fix.time_us));
}

/// Keeps or drops the fix, unless it is of a new run.
bool SpeedFilter::follows(const HeldFix& next, Keep keep) {
  if (!latest_ || !rule_.continues(latest_->fix.time_us, next.fix.time_us)) return false;
  if (can_reach(*latest_, next)) {
    latest_ = next;
    keep(next);
  } else {
    ++dropped_;
  }
  return true;
}

void SpeedFilter::start_run(Keep keep) {
  const std::size_t start = best_start();
  dropped_ += start;
  latest_ = waiting_[start];
  keep(*latest_);
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(start) + 1);
  while (!waiting_.empty() && follows(waiting_.front(), keep)) waiting_.pop_front();
}

std::size_t SpeedFilter::best_start() const {
  std::size_t end = 1;
  while (end < waiting_.size() &&
         rule_.continues(waiting_[end - 1].fix.time_us, waiting_[end].fix.time_us)) {
    ++end;
  }
  std::size_t best = 0;
  std::size_t most_kept = 0;
  for (std::size_t start = 0; end - start > most_kept; ++start) {
    std::size_t kept = 1;
    for (std::size_t latest = start, next = start + 1; next < end; ++next) {
      if (!can_reach(waiting_[latest], waiting_[next])) continue;
      latest = next;
      ++kept;
    }
    if (kept > most_kept) {
      best = start;
      most_kept = kept;
    }
  }
  return best;
}

}  // namespace geoshard
