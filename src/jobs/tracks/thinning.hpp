#pragma once

#include <cstdint>

#include "movement/tracks/step_tree.hpp"

namespace geoshard::tracks {

/// Fills `resampled` with the object's place at each multiple of the interval within a run. Each
/// has the text of the latest fix.
void resample(const Track& track, std::int64_t interval_us, Track& resampled);

/// Keeps a run's ends, and splits it at the fix that is farthest from where constant speed would
/// put the object at that time, for as long as that is beyond the tolerance.
class Simplifier {
 public:
  Simplifier(Job& job, double tolerance_m)
      : tolerance_m_(tolerance_m), trees_(job), waiting_(job) {}

  void simplify(const Track& track, Track& simplified);

 private:
  struct Farthest {
    double distance_m = 0;
    std::size_t fix = 0;  // Never the first of a range, so 0 is none.
  };

  class Search;

  double tolerance_m_;
  StepTrees trees_;
  ScratchArray<std::size_t> waiting_;  // The ends of the ranges that are still to be split.
};

}  // namespace geoshard::tracks
