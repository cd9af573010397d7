#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "jobs/cluster/links/links.hpp"
#include "jobs/cluster/segments/segment.hpp"

namespace geoshard::cluster {

/// Weighted longest common subsequences between the segments of two trajectories.
class Similarity {
 public:
  using Visitor = FunctionRef<void(const Segment& own, const Segment& other, std::uint32_t sim)>;

  /// Visits each pair of segments whose similarity is above 0. The links come by rising own index
  /// and are reordered; the segments are consecutive ones that cover them.
  void compare(std::span<Link> links, std::span<const Segment> own, std::span<const Segment> other,
               Visitor visitor);

  /// The greatest total weight of links that rise strictly in both indices. They come by rising own
  /// index.
  std::int64_t heaviest_chain(std::span<const Link> links);

 private:
  LinkGrouper grouper_;
  std::vector<std::int64_t> best_below_;  // A Fenwick tree of maxima over the other index.
  std::vector<std::int64_t> row_;
};

}  // namespace geoshard::cluster
