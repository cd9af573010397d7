#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/time/time.hpp"
#include "geometry/geometry.hpp"

namespace geoshard {

/// Where an object was, in degrees.
struct TimedPlace {
  std::int64_t time_us = 0;
  Point place;

  bool operator==(const TimedPlace&) const = default;
};

/// 1,500 km/h, which no airliner reaches even in the jet stream.
constexpr double fastest_flight_m_per_s = 1500 / 3.6;

/// Tells a lone spike: a fix that an object cannot have flown to and back from.
class SpikeRule {
 public:
  enum class Step : std::uint8_t { likely, after_silence, impossible };

  struct Neighbour {
    TimedPlace fix;
    bool is_confirmed = false;  ///< By a likely step on its other side.
  };

  explicit SpikeRule(std::int64_t silence_us, double fastest_m_per_s = fastest_flight_m_per_s)
      : silence_us_(silence_us), fastest_m_per_us_(fastest_m_per_s / second_us) {}

  /// How far an object may get. Equal times may be those of a clock that shows only minutes.
  double reach_m(std::int64_t span_us) const {
    return fastest_m_per_us_ *
           static_cast<double>(span_us == 0 ? minute_us : std::max(span_us, second_us));
  }

  /// True for most steps of an ordinary feed, and only for likely ones.
  bool is_plainly_likely(const TimedPlace& from, const TimedPlace& to) const {
    const std::int64_t span_us = to.time_us - from.time_us;
    return span_us > 0 && span_us <= silence_us_ &&
           longest_way_m(from.place, to.place) <= fastest_m_per_us_ * static_cast<double>(span_us);
  }

  /// `to` is not before `from`.
  Step step(const TimedPlace& from, const TimedPlace& to) const {
    const std::int64_t span_us = to.time_us - from.time_us;
    if (longest_way_m(from.place, to.place) > reach_m(span_us) && is_out_of_reach(from, to)) {
      return Step::impossible;
    }
    return span_us <= silence_us_ ? Step::likely : Step::after_silence;
  }

  /// A fix with a likely step is no spike. One with two impossible steps is, if the step that
  /// leaves it out is possible. One with a single impossible step, and a silence or nothing on its
  /// other side, is a spike if the far end of that step is confirmed.
  bool is_spike(const std::optional<Neighbour>& before, const TimedPlace& fix,
                const std::optional<Neighbour>& after) const;

  /// The rising indices of the spikes among one object's fixes, which are in time order. Each
  /// is judged from the latest fix before it that is none.
  std::vector<std::uint32_t> find_spikes(std::span<const TimedPlace> fixes) const;

 private:
  /// No geodesic between them is longer.
  static double longest_way_m(Point from, Point to) {
    constexpr double longest_degree_m = 111'700;
    return (std::abs(to.x - from.x) + std::abs(to.y - from.y)) * longest_degree_m;
  }

  bool is_out_of_reach(const TimedPlace& from, const TimedPlace& to) const;

  std::int64_t silence_us_;
  double fastest_m_per_us_;
};

/// `find_spikes` for a job that has no gap: a silence is longer than 15 minutes and than twice the
/// median step.
std::vector<std::uint32_t> find_spikes(std::span<const TimedPlace> fixes);

}  // namespace geoshard
