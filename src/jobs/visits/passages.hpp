#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "core/sort_key.hpp"
#include "engine/group_by_key.hpp"
#include "geoshard/visits.hpp"
#include "io/write/row_table.hpp"
#include "jobs/visits/visit.hpp"
#include "movement/tracks/track_source.hpp"

namespace geoshard::visits {

/// `--legs` and `--flows`: the passages from one visit to the next.
class Passages {
 public:
  /// Collective. Has the source carry the kept columns.
  Passages(Job& job, const VisitsOptions& options, TrackSource& source);

  /// All visits of a measured track.
  void add(const Track& track, std::span<const Visit> visits);

  /// Collective.
  void finish();

 private:
  struct Leg {
    std::int64_t duration_us = 0;
    Point from;
    Point to;
  };

  void add_leg(const Track& track, const Visit& origin, const Visit& destination);
  void write_flows();

  Job& job_;
  bool paths_;
  const CarriedColumns& carried_;
  CarriedColumns::Selection kept_;
  std::optional<RowTable> legs_;
  std::optional<RowTable> flows_;
  GroupByKey<std::pair<Bytes, Bytes>, Leg, std::int64_t> by_route_;
  SortKey key_;
  std::uint64_t count_ = 0;
};

}  // namespace geoshard::visits
