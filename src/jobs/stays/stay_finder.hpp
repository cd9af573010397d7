#pragma once

#include <cstdint>

#include "core/function_ref.hpp"
#include "movement/tracks/track.hpp"

namespace geoshard::stays {

/// Its views last until it has been handled.
struct Stay {
  Bytes id;
  std::int64_t start_us = 0;
  std::int64_t end_us = 0;
  Point centre;
  std::uint64_t fixes = 0;
  Break ended_by = Break::none;  ///< A silence or the end; anything else is movement.
  Bytes text;                    ///< Of its first fix.
};

/// Finds the stops of StopRule, and joins them over the silences in which the object has not moved.
/// A stay takes no time from a trip: next to a silence it has only the fix at which a trip ends or
/// starts.
class StayFinder {
 public:
  StayFinder(Job& job, StopRule rule, std::int64_t longest_silence_us)
      : rule_(rule), longest_silence_us_(longest_silence_us), places_(job) {}

  /// In time order.
  void find(const Track& track, FunctionRef<void(const Stay&)> visit);

 private:
  bool waits_after(const Track& track, std::size_t fix) const;

  StopRule rule_;
  std::int64_t longest_silence_us_;
  ScratchArray<Point> places_;
};

}  // namespace geoshard::stays
