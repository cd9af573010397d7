#pragma once

#include <cstdint>
#include <optional>

#include "engine/job.hpp"
#include "geoshard/traffic.hpp"
#include "jobs/traffic/settings.hpp"
#include "jobs/traffic/tally.hpp"
#include "jobs/traffic/watermark.hpp"
#include "movement/events/event.hpp"
#include "movement/events/zone_groups.hpp"

namespace geoshard::traffic {

/// The latest time that an event may have: `--not-after`, or else this time tomorrow.
std::int64_t latest_event_us(const TrafficOptions& options);

/// Takes in one rank's events: judges each against its watermark, sums it and counts it.
class Intake {
 public:
  enum class Outcome : std::uint8_t { summed, incomplete, in_future };

  Intake(const ZoneGroups& zones, const TrafficOptions& options)
      : zones_(zones),
        swaps_directions_(options.legacy_directions),
        may_drop_most_(!options.not_after.empty() || reads_kafka(options)) {}

  void set_latest_event_us(std::int64_t time_us) { latest_us_ = time_us; }

  /// Negative for no zone. Apart from `take`, so that a row is rejected before any of it counts.
  std::int64_t group_of(const Event& event) const {
    return event.place == Event::Place::none ? -1 : zones_.group_of(event);
  }

  /// If the event counts, it misses the windows that end at or before the hour that `closed` gives.
  template <class Closed>
  Outcome take(const Event& event, std::int64_t group, const Closed& closed) {
    if (event.time_us == no_time || event.place == Event::Place::none) {
      ++(event.time_us == no_time ? without_time_ : without_location_);
      return Outcome::incomplete;
    }
    if (event.time_us > latest_us_) {
      ++in_future_;
      return Outcome::in_future;
    }
    ++summed_;
    without_passengers_ += event.passengers ? 0 : 1;
    ambiguous_times_ += event.is_time_ambiguous ? 1 : 0;
    in_no_zone_ += group < 0 ? 1 : 0;
    // Starts and ends alternate at random, so a branch would mostly be guessed wrong.
    const std::int64_t arrives = event.is_arrival != swaps_directions_ ? 1 : 0;
    const std::int64_t passengers = event.passengers.value_or(0);
    tally_.at(event.time_us, closed(), group < 0 ? zones_.unlisted_group() : group)
        .add({arrives, 1 - arrives, arrives * passengers, (1 - arrives) * passengers});
    return Outcome::summed;
  }

  Tally& tally() { return tally_; }

  /// Collective. Reports the counts, with warnings about them, and returns the events summed.
  std::uint64_t report(Job& job) const;

 private:
  const ZoneGroups& zones_;
  bool swaps_directions_;
  bool may_drop_most_;  // As future events.
  std::int64_t latest_us_ = 0;
  Tally tally_;
  std::uint64_t summed_ = 0;
  std::uint64_t without_time_ = 0;
  std::uint64_t without_location_ = 0;
  std::uint64_t without_passengers_ = 0;
  std::uint64_t ambiguous_times_ = 0;
  std::uint64_t in_future_ = 0;
  std::uint64_t in_no_zone_ = 0;
};

}  // namespace geoshard::traffic
