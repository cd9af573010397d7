#pragma once

#include <cstdint>
#include <span>

#include "movement/tracks/track.hpp"

namespace geoshard::visits {

/// A part of a track that lies in a zone.
struct Visit {
  Bytes zone;  ///< Within a track, those of one zone point to the same bytes.
  Along enter;
  Along leave;
  std::int64_t enter_us = 0;  ///< Only once it is joined.
  std::int64_t leave_us = 0;
};

/// Makes an object's visits of its stretches in zones.
class VisitJoiner {
 public:
  VisitJoiner(std::int64_t merge_us, std::int64_t least_us)
      : merge_us_(merge_us), least_us_(least_us) {}

  /// In place. The stretches may overlap, and the visits are in the order of the output.
  std::span<const Visit> join(const Track& track, std::span<Visit> stretches);

  std::uint64_t too_short() const { return too_short_; }

 private:
  bool joins(const Track& track, const Visit& visit, const Visit& next) const;

  std::int64_t merge_us_;
  std::int64_t least_us_;
  std::uint64_t too_short_ = 0;
};

}  // namespace geoshard::visits
