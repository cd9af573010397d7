#include "jobs/cluster/segments/company.hpp"

#include <algorithm>
#include <cstdlib>

namespace geoshard::cluster {

void Company::Windows::add_object(std::span<const IndexRange> stretches) {
  add_cover(stretches, -1, width_, &Counts::left_plus_right);
  add_cover(stretches, width_ - 1, 0, &Counts::left_plus_right);
  add_cover(stretches, width_ - 1, width_, &Counts::either);
}

/// Counts once each position from `before` ahead of any stretch to `after` past it.
void Company::Windows::add_cover(std::span<const IndexRange> stretches, std::int64_t before,
                                 std::int64_t after, std::int32_t Counts::* count) {
  const auto points = static_cast<std::int64_t>(counts_.size() - 1);
  std::int64_t covered = 0;
  for (const IndexRange& stretch : stretches) {
    const std::int64_t begin = std::max(covered, stretch.first - before);
    const std::int64_t end = std::min(points, stretch.last + after + 1);
    if (begin >= end) continue;
    ++(counts_[begin].*count);
    --(counts_[end].*count);
    covered = end;
  }
}

void Company::Windows::finish() {
  for (std::size_t i = 1; i < counts_.size(); ++i) {
    counts_[i].left_plus_right += counts_[i - 1].left_plus_right;
    counts_[i].either += counts_[i - 1].either;
  }
}

double Company::Windows::jaccard_distance(std::size_t position) const {
  const auto [left_plus_right, either] = counts_[position];
  return either == 0 ? 0 : static_cast<double>(2 * either - left_plus_right) / either;
}

void Company::start(std::size_t points) {
  votes_.assign(points + 1, 0);
  if (rule_.tsa == 1) return;
  wide_.start(points);
  narrow_.start(points);
}

void Company::add_partner(std::uint32_t object, std::span<const Link> links,
                          std::span<const Match> matches) {
  for (std::size_t i = 0; i < links.size();) {
    const std::uint32_t point = links[i].own;
    std::uint32_t best = links[i].weight;
    for (++i; i < links.size() && links[i].own == point; ++i) {
      best = std::max(best, links[i].weight);
    }
    votes_[point + 1] += best;
  }
  if (rule_.tsa == 1) return;
  if (object != object_) end_object();
  object_ = object;
  for (const Match& match : matches) stretches_.push_back(match.own.points);
}

void Company::end_object() {
  std::ranges::sort(stretches_, {}, &IndexRange::first);
  wide_.add_object(stretches_);
  narrow_.add_object(stretches_);
  stretches_.clear();
}

std::span<const std::uint32_t> Company::cut() {
  const std::size_t points = votes_.size() - 1;
  greatest_vote_ = std::ranges::max(votes_);
  for (std::size_t i = 1; i <= points; ++i) votes_[i] += votes_[i - 1];
  if (rule_.tsa == 2) {
    end_object();
    wide_.finish();
    narrow_.finish();
  }

  // Positions that are no candidates get a change below any real one.
  changes_.assign(points + 1, -1);
  for (std::size_t p = rule_.w; p + rule_.w <= points; ++p) changes_[p] = change_at(p, rule_.w);
  cuts_.assign(1, 0);
  for (std::size_t p = rule_.w; p + rule_.w <= points; ++p) {
    if (changes_[p] > rule_.tau && is_peak(p)) cuts_.push_back(p);
  }
  cuts_.push_back(points);
  return cuts_;
}

double Company::change_at(std::size_t position, std::size_t width) const {
  if (rule_.tsa == 2) return (width == 1 ? narrow_ : wide_).jaccard_distance(position);
  if (greatest_vote_ == 0) return 0;
  const std::int64_t difference =
      votes_in(position - width, position) - votes_in(position, position + width);
  return static_cast<double>(std::abs(difference)) / static_cast<double>(width * greatest_vote_);
}

/// Looks at the nearest rivals first, so that a wide window costs little.
bool Company::is_peak(std::size_t position) const {
  const double sharpness = change_at(position, 1);
  const auto loses_to = [&](std::size_t rival) {
    if (changes_[rival] != changes_[position]) return changes_[rival] > changes_[position];
    return rival < position ? change_at(rival, 1) >= sharpness : change_at(rival, 1) > sharpness;
  };
  for (std::size_t distance = 1; distance < rule_.w; ++distance) {
    if (loses_to(position - distance) || loses_to(position + distance)) return false;
  }
  return true;
}

}  // namespace geoshard::cluster
