#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pairs/plan.hpp"
#include "pairs/sides.hpp"

namespace geoshard::pairs {

/// What the rows of one batch may take of a rank's memory, as a `footprint`.
inline double batch_bytes(const Job& job) { return 0.65 * job.working_bytes(); }

/// Whether no flag names a partitioner or a number of cells.
bool leaves_placement_open(const Job& job);

/// Whether the flags leave that open, and the side is small enough to go to every rank.
bool may_broadcast(const Job& job, const Sides& sides, Side side);

/// Where each row goes and where each pair is verified. It is the same on every rank.
class Placement {
 public:
  /// Collective. Cuts the plane and shares out the cells by estimated cost, unless one side is
  /// broadcast: by its own choice, or the `chosen` one.
  Placement(Job& job, const Request& request, const Sides& sides, std::optional<Side> chosen = {});

  /// If so, the rows of that side stay on the rank that read them, as its only group.
  bool stays(Side side) const { return broadcast_ && (broadcast_ != side || groups_.size() == 1); }

  std::uint32_t groups_on(int rank) const { return groups_[rank]; }

  /// Every place that needs the row, in order. They last until the next call.
  const std::vector<Place>& places_of(Side side, const Box& box, std::uint64_t row);

  /// The one place, of those that both rows go to, that verifies them. Not for a broadcast.
  Place owner_of(const PerSide<Box>& boxes, const PerSide<std::uint64_t>& rows) const;

 private:
  std::optional<Side> broadcast_;
  Plan plan_;
  std::vector<std::uint32_t> groups_;  // Per rank.
  std::vector<Place> places_found_;
};

}  // namespace geoshard::pairs
