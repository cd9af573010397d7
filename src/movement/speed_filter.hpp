#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "core/function_ref.hpp"
#include "movement/piece.hpp"
#include "movement/run_rule.hpp"

namespace geoshard {

/// Drops each fix that a vehicle cannot have reached from the latest kept fix of its run.
///
/// A receiver's first fixes are its worst, and trusting a bad one would cost the whole run. So a
/// run starts at the first of its leading fixes from which the most of them are kept.
class SpeedFilter {
 public:
  using Keep = FunctionRef<void(const HeldFix&)>;

  static constexpr std::size_t leading_fixes = 8;

  SpeedFilter(RunRule rule, double max_speed_m_per_s)
      : rule_(rule), max_speed_m_per_s_(max_speed_m_per_s) {}

  /// One vehicle's fixes, in order.
  void add(const HeldFix& next, Keep keep);
  void end_vehicle(Keep keep);

  std::uint64_t dropped() const { return dropped_; }

 private:
  bool can_reach(const HeldFix& from, const HeldFix& to) const;
  bool follows(const HeldFix& next, Keep keep);
  void start_run(Keep keep);
  std::size_t best_start() const;

  RunRule rule_;
  double max_speed_m_per_s_;
  std::optional<HeldFix> latest_;
  std::deque<HeldFix> waiting_;
  std::uint64_t dropped_ = 0;
};

}  // namespace geoshard
