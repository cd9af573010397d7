#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jobs/cluster/links/links.hpp"
#include "jobs/cluster/segments/matches.hpp"

namespace geoshard::cluster {

struct CutRule {
  int tsa = 2;  ///< 1 follows how much company there is, 2 which.
  std::uint32_t w = 1;
  double tau = 0;
};

/// The votes and partners along one trajectory after another, and where they change.
class Company {
 public:
  explicit Company(const CutRule& rule) : rule_(rule), wide_(rule.w), narrow_(1) {}

  void start(std::size_t points);

  /// Takes the kept links to one trajectory, by rising own index, and their matches. The
  /// trajectories of one object must follow each other.
  void add_partner(std::uint32_t object, std::span<const Link> links,
                   std::span<const Match> matches);

  /// Ends the trajectory. Returns the first index of each segment, and then the number of points.
  std::span<const std::uint32_t> cut();

  /// The sum of the votes of the points from `begin` up to `end`, once they have been cut.
  std::int64_t votes_in(std::size_t begin, std::size_t end) const {
    return votes_[end] - votes_[begin];
  }

 private:
  /// Counts the objects in the windows on both sides of every position. An object adds to whole
  /// ranges of positions, so only the ends of those are noted.
  class Windows {
   public:
    explicit Windows(std::int64_t width) : width_(width) {}

    void start(std::size_t points) { counts_.assign(points + 1, {}); }

    /// The stretches that one object accompanies, by rising first index.
    void add_object(std::span<const IndexRange> stretches);
    void finish();
    double jaccard_distance(std::size_t position) const;

   private:
    struct Counts {
      std::int32_t left_plus_right = 0;
      std::int32_t either = 0;
    };

    void add_cover(std::span<const IndexRange> stretches, std::int64_t before, std::int64_t after,
                   std::int32_t Counts::* count);

    std::int64_t width_;
    std::vector<Counts> counts_;
  };

  void end_object();
  double change_at(std::size_t position, std::size_t width) const;
  bool is_peak(std::size_t position) const;

  CutRule rule_;
  std::vector<std::int64_t> votes_;  // Of the point before each index; `cut` makes running sums.
  std::int64_t greatest_vote_ = 0;
  std::uint32_t object_ = 0;
  std::vector<IndexRange> stretches_;
  Windows wide_;
  Windows narrow_;
  std::vector<double> changes_;
  std::vector<std::uint32_t> cuts_;
};

}  // namespace geoshard::cluster
