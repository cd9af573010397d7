#include "jobs/cluster/segments/matches.hpp"

#include <algorithm>
#include <optional>

namespace geoshard::cluster {
namespace {

/// The stretches that links span. They come by rising own index, and `first` and `last` have the
/// outermost other ones.
Match span_of(std::span<const Fix> own, std::span<const Link> links, const Link& first,
              const Link& last) {
  const IndexRange points{links.front().own, links.back().own};
  return {{points, own[points.first].t, own[points.last].t},
          {{first.other, last.other}, own[first.own].t - first.lag_s, own[last.own].t - last.lag_s},
          links.size()};
}

Match span_of(std::span<const Fix> own, std::span<const Link> links) {
  // An index above its link's position gives the outermost links without a branch.
  std::uint64_t least = UINT64_MAX;
  std::uint64_t greatest = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const std::uint64_t tagged = std::uint64_t{links[i].other} << 32 | i;
    least = std::min(least, tagged);
    greatest = std::max(greatest, tagged);
  }
  return span_of(own, links, links[static_cast<std::uint32_t>(least)],
                 links[static_cast<std::uint32_t>(greatest)]);
}

/// Proves in one pass that links are a single match in order, as those of a convoy mostly are: no
/// link skips a point of either trajectory.
std::optional<Match> single_match(std::span<const Fix> own, std::span<const Link> links) {
  const Link& first = links.front();
  std::uint32_t previous = first.own;
  std::uint32_t reached = 0;
  for (const Link& link : links) {
    const std::uint32_t other = link.other - first.other;
    if (link.own - previous > 1 || other > reached + 1) return std::nullopt;
    previous = link.own;
    reached = std::max(reached, other);
  }
  const auto last =
      std::ranges::find(links.rbegin(), links.rend(), first.other + reached, &Link::other);
  return span_of(own, links, first, *last);
}

}  // namespace

std::span<const Match> Matcher::keep_long_matches(std::span<const Fix> own,
                                                  std::vector<Link>& links) {
  matches_.clear();
  if (const auto match = links.empty() ? std::nullopt : single_match(own, links)) {
    match->duration_s() < delta_t_s_ ? links.clear() : matches_.push_back(*match);
    return matches_;
  }
  grouper_.order_by_own(links);
  add_unbroken_groups(links);
  std::size_t kept = 0;
  while (!pending_.empty()) {
    const std::span<Link> group = pending_.back();
    pending_.pop_back();
    const Match match = span_of(own, group);
    // No part of a group lasts longer than the whole.
    if (match.duration_s() < delta_t_s_) continue;
    if (split_at_gaps_of_other(group, match.other.points)) continue;
    matches_.push_back(match);
    if (group.data() != links.data() + kept) std::ranges::copy(group, links.data() + kept);
    kept += group.size();
  }
  links.resize(kept);
  if (matches_.size() > 1) grouper_.order_by_own(links);
  return matches_;
}

/// The first group goes on top, so that kept links only ever move over finished ones.
void Matcher::add_unbroken_groups(std::span<Link> links) {
  const std::size_t before = pending_.size();
  for_each_stretch(
      links, [](const Link& a, const Link& b) { return b.own - a.own <= 1; },
      [&](std::span<Link> group) { pending_.push_back(group); });
  std::reverse(pending_.begin() + before, pending_.end());
}

bool Matcher::split_at_gaps_of_other(std::span<Link> links, IndexRange other) {
  run_of_.assign(other.size(), 1);
  for (const Link& link : links) run_of_[link.other - other.first] = 0;
  std::uint32_t gaps = 0;
  for (std::uint32_t& run : run_of_) run = gaps += run;
  if (gaps == 0) return false;

  const auto run_of = [&](const Link& link) { return run_of_[link.other - other.first]; };
  grouper_.group(links, gaps + 1, run_of);
  for (std::size_t end = links.size(), begin = end; end > 0; end = begin) {
    while (begin > 0 && run_of(links[begin - 1]) == run_of(links[end - 1])) --begin;
    add_unbroken_groups(links.subspan(begin, end - begin));
  }
  return true;
}

}  // namespace geoshard::cluster
