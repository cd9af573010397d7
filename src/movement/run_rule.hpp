#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/time/time.hpp"
#include "geometry/globe/spikes.hpp"
#include "geometry/globe/step.hpp"

namespace geoshard {

inline std::int64_t to_us(double seconds) { return std::llround(seconds * second_us); }
inline double to_s(std::int64_t span_us) { return static_cast<double>(span_us) / second_us; }

/// What parts a fix from its neighbour in time.
enum class Break : std::uint8_t { none, start, end, silence, jump, midnight, stop };

inline std::string_view name_of(Break cause) {
  constexpr std::array names{"", "start", "end", "silence", "jump", "midnight", "stop"};
  return names[static_cast<std::size_t>(cause)];
}

/// Of any duration that an option takes, and of any distance.
constexpr double longest_s = 1e10;
constexpr double farthest_m = 2e7;

/// The stop of `trips` and of `stays`. A run is walked from an anchor: the fixes that it holds are
/// a stop if the last comes late enough, and the first that it does not hold is the next anchor.
struct StopRule {
  double roam_m = 0;
  std::int64_t stop_us = 0;

  bool holds(Point anchor, Point place) const { return is_within_m(anchor, place, roam_m); }
  bool lasts(std::int64_t from_us, std::int64_t to_us) const { return to_us - from_us > stop_us; }
};

/// Which neighbouring fixes of a vehicle belong to one run.
struct RunRule {
  std::int64_t gap_us = 0;
  std::optional<TimeZone> day_zone;  ///< If set, midnight there ends a run.

  bool same_day(std::int64_t a_us, std::int64_t b_us) const {
    return !day_zone || floor_divide(day_zone->to_local(a_us), day_us) ==
                            floor_divide(day_zone->to_local(b_us), day_us);
  }

  /// Whether a run that has reached `end_us` takes in a fix that is not before the run's start.
  bool continues(std::int64_t end_us, std::int64_t next_us) const {
    return next_us - end_us <= gap_us && same_day(end_us, next_us);
  }
};

/// Which neighbouring fixes may be merged into a piece.
struct MergeRule {
  RunRule run;
  SpikeRule spikes;  ///< Its silence is the run's gap.

  bool joins(const TimedPlace& from, const TimedPlace& to) const {
    return run.continues(from.time_us, to.time_us) &&
           spikes.step(from, to) == SpikeRule::Step::likely;
  }

  /// For a piece of `fixes` that ends in `last`. A copy does not vouch for a fix.
  [[gnu::always_inline]] bool appends(const TimedPlace& last, std::uint32_t fixes,
                                      const TimedPlace& next) const {
    if (fixes == UINT32_MAX) return false;
    if (spikes.is_plainly_likely(last, next)) [[likely]] {
      return run.same_day(last.time_us, next.time_us);
    }
    return joins(last, next) && (fixes > 1 || next != last);
  }
};

}  // namespace geoshard
