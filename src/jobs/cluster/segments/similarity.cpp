#include "jobs/cluster/segments/similarity.hpp"

#include <algorithm>

namespace geoshard::cluster {
namespace {

/// Takes from the front the links whose `Side` lies before the end of the segment.
template <std::uint32_t Link::* Side>
std::span<Link> take_within(std::span<Link>& links, const Segment& segment) {
  const auto end = std::ranges::partition_point(
      links, [&](const Link& link) { return link.*Side < segment.first + segment.points; });
  const std::span<Link> taken(links.begin(), end);
  links = links.subspan(taken.size());
  return taken;
}

}  // namespace

void Similarity::compare(std::span<Link> links, std::span<const Segment> own,
                         std::span<const Segment> other, Visitor visitor) {
  while (!links.empty()) {
    const Segment& a = *segment_at(own, links.front().own);
    std::span<Link> of_a = take_within<&Link::own>(links, a);
    const auto met =
        other.size() == 1 ? other : segments_holding(other, range_of<&Link::other>(of_a));
    if (met.size() > 1) {
      grouper_.group(of_a, met.size(),
                     [&](const Link& link) { return segment_at(met, link.other) - met.data(); });
    }
    while (!of_a.empty()) {
      const Segment& b = *segment_at(met, of_a.front().other);
      const std::int64_t sim =
          heaviest_chain(take_within<&Link::other>(of_a, b)) / std::min(a.points, b.points);
      if (sim > 0) visitor(a, b, sim);
    }
  }
}

std::int64_t Similarity::heaviest_chain(std::span<const Link> links) {
  std::int64_t total = links.front().weight;
  std::size_t chained = 1;
  for (; chained < links.size(); ++chained) {
    const Link& link = links[chained];
    if (link.own == links[chained - 1].own || link.other <= links[chained - 1].other) break;
    total += link.weight;
  }
  if (chained == links.size()) return total;

  const IndexRange range = range_of<&Link::other>(links);
  best_below_.assign(range.size() + 1, 0);
  std::int64_t heaviest = 0;
  for (std::size_t begin = 0, end = 0; begin < links.size(); begin = end) {
    // The links of one own point cannot follow each other, so all look before any is entered.
    row_.clear();
    for (; end < links.size() && links[end].own == links[begin].own; ++end) {
      std::int64_t best = 0;
      for (std::uint32_t at = links[end].other - range.first; at > 0; at &= at - 1) {
        best = std::max(best, best_below_[at]);
      }
      row_.push_back(best + links[end].weight);
    }
    for (std::size_t i = begin; i < end; ++i) {
      const std::int64_t weight = row_[i - begin];
      heaviest = std::max(heaviest, weight);
      for (std::size_t at = links[i].other - range.first + 1; at < best_below_.size();
           at += at & (0 - at)) {
        best_below_[at] = std::max(best_below_[at], weight);
      }
    }
  }
  return heaviest;
}

}  // namespace geoshard::cluster
