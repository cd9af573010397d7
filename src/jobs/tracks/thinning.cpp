#include "jobs/tracks/thinning.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "movement/tracks/approach.hpp"

namespace geoshard::tracks {

void resample(const Track& track, std::int64_t interval_us, Track& resampled) {
  resampled.start(track.id());
  track.for_each_run([&](FixRange run) {
    Break before = resampled.size() == 0 ? Break::start : track.before(run.first);
    std::size_t fix = run.first;
    for (std::int64_t time_us = -floor_divide(-track[fix].time_us, interval_us) * interval_us;
         time_us <= track[run.last].time_us; time_us += interval_us) {
      while (fix < run.last && track[fix + 1].time_us <= time_us) ++fix;
      const Point place = place_between(track[fix], track[std::min(fix + 1, run.last)], time_us);
      resampled.add({time_us, place}, std::exchange(before, Break::none), track.text(fix));
    }
  });
}

/// Boxes rule most fixes out, or a ferry that plies all year would cost the square of its
/// crossings.
class Simplifier::Search {
 public:
  Search(const Simplifier& owner, const Track& track, const DistanceBounds& bounds, FixRange range)
      : trees_(owner.trees_),
        track_(track),
        bounds_(bounds),
        range_(range),
        farthest_{owner.tolerance_m_ + distance_error_m} {}

  Farthest below(const StepTrees::Node& root) {
    visit(root, most_m(root));
    return farthest_;
  }

 private:
  Point expected(std::size_t fix) const {
    return place_between(track_[range_.first], track_[range_.last], track_[fix].time_us);
  }

  /// Negative for a node that has no fix inside the range.
  double most_m(const StepTrees::Node& node) const {
    if (node.fixes.last <= range_.first || node.fixes.first >= range_.last) return -1;
    if (range_.size() < 32) return HUGE_VAL;
    const std::array ends{Fix{0, expected(std::max(node.fixes.first, range_.first))},
                          Fix{0, expected(std::min(node.fixes.last, range_.last))}};
    return std::sqrt(bounds_.most_m2(trees_.box(node), box_of_steps(ends))) + distance_error_m;
  }

  void visit(const StepTrees::Node& node, double at_most_m) {
    if (at_most_m < farthest_.distance_m) return;
    if (node.is_leaf()) {
      for (std::size_t fix = std::max(node.fixes.first, range_.first) + 1;
           fix <= std::min(node.fixes.last, range_.last - 1); ++fix) {
        const double distance_m = step_m(expected(fix), track_[fix].place);
        if (distance_m > farthest_.distance_m ||
            (distance_m == farthest_.distance_m && fix < farthest_.fix))
          farthest_ = {distance_m, fix};
      }
      return;
    }
    const std::array halves{StepTrees::first_half(node), trees_.second_half(node)};
    const std::array most{most_m(halves[0]), most_m(halves[1])};
    const std::size_t likelier = most[1] > most[0] ? 1 : 0;
    visit(halves[likelier], most[likelier]);
    visit(halves[1 - likelier], most[1 - likelier]);
  }

  const StepTrees& trees_;
  const Track& track_;
  const DistanceBounds& bounds_;
  FixRange range_;
  Farthest farthest_;
};

void Simplifier::simplify(const Track& track, Track& simplified) {
  simplified.start(track.id());
  const auto keep = [&](std::size_t fix) {
    simplified.add(track[fix], track.before(fix), track.text(fix));
  };
  track.for_each_run([&](FixRange run) {
    keep(run.first);
    if (run.size() == 1) return;
    trees_.clear();
    const StepTrees::Node root = trees_.add(track, run);
    const DistanceBounds bounds(trees_.box(root));
    waiting_.push_back(run.last);
    for (std::size_t first = run.first; !waiting_.empty();) {
      const FixRange range{first, waiting_.back()};
      if (const std::size_t fix =
              range.size() > 2 ? Search(*this, track, bounds, range).below(root).fix : 0;
          fix != 0) {
        waiting_.push_back(fix);
      } else {
        keep(first = range.last);
        waiting_.resize(waiting_.size() - 1);
      }
    }
  });
}

}  // namespace geoshard::tracks
