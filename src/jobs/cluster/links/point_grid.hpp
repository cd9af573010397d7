#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "jobs/cluster/tracks/fix.hpp"

namespace geoshard::cluster {

/// A point that later ones may link to.
struct GridPoint {
  Fix fix;
  std::uint32_t object = 0;
  std::uint32_t index = 0;  ///< In its trajectory.
  std::uint32_t track = 0;  ///< The caller's number for that trajectory.
};

/// A point that looks for its links to earlier ones. A pair uses the later point's radius.
class Probe {
 public:
  Probe(const Fix& fix, std::uint32_t object, std::int64_t radius, std::int64_t eps_t_s)
      : fix_(fix),
        object_(object),
        radius_(radius),
        squared_reach_(reach_of(radius) * reach_of(radius)),
        greatest_age_(2 * eps_t_s) {}

  const Fix& fix() const { return fix_; }
  std::int64_t reach() const { return reach_of(radius_); }

  /// Has no branch, as the outcome cannot be predicted.
  bool links_to(const GridPoint& point) const {
    // Of two points of one instant, that of the lesser object is the earlier.
    const auto age =
        static_cast<std::uint64_t>(2 * (fix_.t - point.fix.t) - (point.object < object_ ? 0 : 1));
    return (static_cast<int>(age <= greatest_age_) & static_cast<int>(point.object != object_) &
            static_cast<int>(squared_distance(fix_, point.fix) <= squared_reach_)) != 0;
  }

  /// Whether a point of that object, within these corners, could be linked.
  bool may_link_to(std::uint32_t object, const Fix& least, const Fix& greatest) const {
    const Fix nearest{0, std::clamp(fix_.x, least.x, greatest.x),
                      std::clamp(fix_.y, least.y, greatest.y)};
    return object != object_ && squared_distance(fix_, nearest) <= squared_reach_;
  }

  std::uint32_t weight_to(const GridPoint& point) const {
    const double distance = std::sqrt(static_cast<double>(squared_distance(fix_, point.fix)));
    return unit_weight -
           static_cast<std::int64_t>(unit_weight * (distance / static_cast<double>(radius_)));
  }

 private:
  Fix fix_;
  std::uint32_t object_;
  std::int64_t radius_;
  std::int64_t squared_reach_;
  std::uint64_t greatest_age_;
};

/// Probes of one level share a grid, whose squares of 2^level metres are wider than their circles.
inline int level_of(std::int64_t radius) {
  return std::bit_width(static_cast<std::uint64_t>(2 * reach_of(radius)));
}

/// Points by square and period, folded into a table. A probe meets two squares each way and two
/// periods at most, and squares that are neighbours in x are neighbours in the table.
class PointGrid {
 public:
  void build(std::span<const GridPoint> points, int level, std::int64_t eps_t_s);

  /// Visits a few spans that hold, once each, every point that a probe of this level links to.
  template <class Visit>
  void for_each_candidates(const Probe& probe, Visit visit) const {
    const Fix& at = probe.fix();
    const std::int64_t reach = probe.reach();
    const std::int64_t column = (at.x - reach) >> level_;
    const std::size_t columns = ((at.x + reach) >> level_) - column + 1;
    for (std::int64_t period = (at.t - eps_t_s_) >> time_level_; period <= at.t >> time_level_;
         ++period) {
      for (std::int64_t row = (at.y - reach) >> level_; row <= (at.y + reach) >> level_; ++row) {
        const std::size_t first = place(period, row, column);
        if (first + columns > mask_ + 1) {
          visit(points_in(first, 1));
          visit(points_in(0, 1));
        } else {
          visit(points_in(first, columns));
        }
      }
    }
  }

  /// The same without the crowds that hold no link, so that a parked object is not compared with
  /// all its own points, or with those of one that is parked out of reach.
  template <class Visit>
  void for_each_likely_candidates(const Probe& probe, Visit visit) const {
    for_each_candidates(probe, [&](std::span<const GridPoint> candidates) {
      const GridPoint* next = candidates.data();
      const GridPoint* const end = next + candidates.size();
      if (candidates.size() >= least_crowd) {
        auto crowd = std::ranges::lower_bound(crowds_, next, {}, &Crowd::begin);
        for (; crowd != crowds_.end() && crowd->begin < end; ++crowd) {
          if (probe.may_link_to(crowd->begin->object, crowd->least, crowd->greatest)) continue;
          visit({next, crowd->begin});
          next = crowd->end;
        }
      }
      visit({next, end});
    });
  }

 private:
  static constexpr std::size_t least_crowd = 64;

  /// Many neighbours in one place of the table that are of one object.
  struct Crowd {
    const GridPoint* begin;
    const GridPoint* end;
    Fix least;
    Fix greatest;
  };

  void find_crowds(std::span<const GridPoint> points);

  std::size_t place(std::uint64_t period, std::uint64_t row, std::uint64_t column) const {
    return (period * period_stride_ + row * row_stride_ + column) & mask_;
  }

  std::span<const GridPoint> points_in(std::size_t first, std::size_t places) const {
    return {points_.data() + starts_[first], points_.data() + starts_[first + places]};
  }

  int level_ = 0;
  int time_level_ = 0;
  std::int64_t eps_t_s_ = 0;
  std::uint64_t mask_ = 0;
  std::uint64_t period_stride_ = 0;
  std::uint64_t row_stride_ = 0;
  std::vector<std::uint32_t> starts_;
  std::vector<GridPoint> points_;
  std::vector<Crowd> crowds_;
};

}  // namespace geoshard::cluster
