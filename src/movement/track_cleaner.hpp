#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "movement/interval_histogram.hpp"
#include "movement/run_rule.hpp"
#include "movement/speed_filter.hpp"
#include "movement/spike_filter.hpp"

namespace geoshard {

struct CleanRules {
  RunRule run;
  std::optional<double> jump_m;
  std::optional<double> max_speed_m_per_s;
  bool keeps_spikes = false;
  bool keeps_repeats = true;  ///< If not, only the first fix of each instant stays.
  bool takes_pieces = false;  ///< The ends of a run are all that matters, so fixes may be merged.

  SpikeRule spike_rule() const {
    return SpikeRule(run.gap_us, std::max(fastest_flight_m_per_s, max_speed_m_per_s.value_or(0)));
  }
};

/// What became of the fixes.
struct CleanTally {
  std::uint64_t objects = 0;
  std::uint64_t kept = 0;
  std::uint64_t lone = 0;         ///< Among those kept: in a run of no duration.
  std::uint64_t rarely_seen = 0;  ///< Objects with many runs, all of no duration.
  std::uint64_t too_fast = 0;
  std::uint64_t spikes = 0;
  std::uint64_t repeats = 0;
  IntervalHistogram intervals;  ///< Those inside a run each count as the run's mean.
};

/// Takes the fixes that stay, object after object.
class TrackSink {
 public:
  virtual ~TrackSink() = default;

  /// The first comes after Break::start. Unless the rules take pieces, each is a single fix.
  virtual void add(const Piece& piece, Break before) = 0;

  virtual void end_object() = 0;
};

/// Drops the fixes that cannot be right, and finds the runs. It holds no more than a few fixes.
class TrackCleaner {
 public:
  TrackCleaner(const CleanRules& rules, TrackSink& sink);

  /// As VehicleGroups visits them.
  void add(const Piece& piece);

  CleanTally finish();

 private:
  void check_speed(const Piece& piece);
  void keep_held(const HeldFix& fix);
  void keep(const Piece& piece);
  Break break_before(const Fix& next) const;
  void end_run();
  void end_object();

  CleanRules rules_;
  TrackSink& sink_;
  SpikeFilter spikes_;
  std::optional<SpeedFilter> speeds_;
  CleanTally tally_;

  std::string id_;
  HeldFix incoming_;
  Fix latest_;
  std::int64_t run_start_us_ = 0;
  std::uint64_t run_fixes_ = 0;  // Zero between objects.
  std::uint64_t runs_ = 0;       // Of this object, as is the next.
  std::uint64_t lone_runs_ = 0;
};

}  // namespace geoshard
