#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jobs/cluster/links/links.hpp"
#include "jobs/cluster/tracks/fix.hpp"

namespace geoshard::cluster {

/// A stretch of each of two trajectories, in which every point is linked to the other stretch.
struct Match {
  struct Side {
    IndexRange points;
    std::int64_t t_first = 0;
    std::int64_t t_last = 0;
  };

  Side own;
  Side other;
  std::uint64_t links = 0;

  std::int64_t duration_s() const {
    return std::max<std::int64_t>(
        0, std::min(own.t_last, other.t_last) - std::max(own.t_first, other.t_first));
  }
};

/// Finds the maximal matches of one pair of trajectories after another.
class Matcher {
 public:
  explicit Matcher(std::int64_t delta_t_s) : delta_t_s_(delta_t_s) {}

  /// Takes all links of a pair, and leaves those of the matches that last long enough, by rising
  /// own index. Returns these matches, which stay valid until the next call.
  std::span<const Match> keep_long_matches(std::span<const Fix> own, std::vector<Link>& links);

 private:
  void add_unbroken_groups(std::span<Link> links);
  bool split_at_gaps_of_other(std::span<Link> links, IndexRange other);

  std::int64_t delta_t_s_;
  LinkGrouper grouper_;
  std::vector<std::span<Link>> pending_;  // Each has one run of own indices.
  std::vector<std::uint32_t> run_of_;
  std::vector<Match> matches_;
};

}  // namespace geoshard::cluster
