#pragma once

#include <cstdint>
#include <span>

#include "movement/carried_columns.hpp"
#include "movement/cell_post.hpp"
#include "movement/tracks/track.hpp"

namespace geoshard::encounters {

/// A few steps of a run, or any number that keep to one place.
struct Chain {
  Bytes id;
  bool is_of_second_input = false;
  Bytes group;  ///< Its values of `--same`.
  Box reach;    ///< Holds all within half the distance. Its longitudes may pass the antimeridian.
  Track::Slice slice;
};

/// Cuts tracks into chains, and takes those to the cells that they reach.
class Chains {
 public:
  Chains(Job& job, double within_m)
      : job_(job), within_m_(within_m), planner_(job), waiting_(job.pool(), 1) {}

  /// A step has the values that its first fix has in the columns of `same`.
  void add(Track& track, bool is_of_second_input, const CarriedColumns& carried,
           const CarriedColumns::Selection& same);

  /// Collective.
  SpaceTimeCells plan();

  /// Collective.
  void send(const SpaceTimeCells& cells, CellPost<Chain>& post);

  /// Those that lack a value of `--same`.
  std::uint64_t incomparable_fixes() const { return incomparable_fixes_; }

 private:
  Box reach_of(std::span<const Fix> fixes) const;

  Job& job_;
  double within_m_;
  CellPlanner planner_;
  Buckets waiting_;
  std::uint64_t incomparable_fixes_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t moving_s_ = 0;
};

}  // namespace geoshard::encounters
