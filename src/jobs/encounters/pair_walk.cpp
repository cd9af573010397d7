#include "jobs/encounters/pair_walk.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/globe/ellipsoid.hpp"

namespace geoshard::encounters {
namespace {

double squared(double value) { return value * value; }

/// Of the second object from the first, in degrees.
struct Offsets {
  Offsets(const std::array<Point, 2>& start, const std::array<Point, 2>& end)
      : from{wrapped(start[1].x - start[0].x), start[1].y - start[0].y},
        to{from.x + wrapped(end[1].x - start[1].x) - wrapped(end[0].x - start[0].x),
           end[1].y - end[0].y} {}

  Point at(double share) const {
    return {from.x + ((to.x - from.x) * share), from.y + ((to.y - from.y) * share)};
  }

  Point from;
  Point to;
};

}  // namespace

void PairWalk::add(const Nodes& chains) {
  chains_ = chains;
  Box extent = trees_.box(chains[0]);
  extent.expand(trees_.box(chains[1]));
  bounds_.emplace(extent);
  visit(chains);
}

inline PairWalk::Span PairWalk::common_time(const Nodes& nodes) const {
  return {std::max(fixes_[nodes[0].fixes.first].time_us, fixes_[nodes[1].fixes.first].time_us),
          std::min(fixes_[nodes[0].fixes.last].time_us, fixes_[nodes[1].fixes.last].time_us)};
}

/// Whether bounds on the distance tell all that matters of that time.
inline bool PairWalk::is_settled(double least_m2, FunctionRef<double()> most_m2, Span span) {
  if (least_m2 > squared(within_m_ + (2 * distance_error_m))) return true;
  if (!is_open_ || least_m2 <= beyond_closest_m2_ || span.from_us > open_.end.time_us ||
      most_m2() >= squared(within_m_))
    return false;
  meet(span, {});
  return true;
}

void PairWalk::visit(const Nodes& nodes) {
  const Span span = common_time(nodes);
  if (span.from_us > span.to_us) return;
  const Box& first = trees_.box(nodes[0]);
  const Box& second = trees_.box(nodes[1]);
  if (is_settled(
          bounds_->least_m2(first, second), [&] { return bounds_->most_m2(first, second); }, span))
    return;
  if (first.width() + first.height() + second.width() + second.height() == 0) {
    const std::array places{Point{first.min_x, first.min_y}, Point{second.min_x, second.min_y}};
    return measure_piece(places, places, span);
  }
  if (nodes[0].is_leaf() && nodes[1].is_leaf()) return visit_pieces(nodes, span);

  const auto duration_us = [this](const StepTrees::Node& node) {
    return node.is_leaf() ? 0 : fixes_[node.fixes.last].time_us - fixes_[node.fixes.first].time_us;
  };
  const std::size_t longer = duration_us(nodes[1]) > duration_us(nodes[0]) ? 1 : 0;
  Nodes half = nodes;
  half[longer] = StepTrees::first_half(nodes[longer]);
  visit(half);
  half[longer] = trees_.second_half(nodes[longer]);
  visit(half);
}

void PairWalk::visit_pieces(const Nodes& leaves, Span span) {
  Steps steps{leaves[0].fixes.first, leaves[1].fixes.first};
  const auto end_of_step = [&](std::size_t side) -> const Fix& {
    return fixes_[std::min(steps[side] + 1, leaves[side].fixes.last)];
  };
  const auto places_at = [&](std::int64_t time_us) {
    std::array<Point, 2> places;
    for (std::size_t side = 0; side < 2; ++side) {
      while (steps[side] < leaves[side].fixes.last && end_of_step(side).time_us <= time_us)
        ++steps[side];
      places[side] = place_between(fixes_[steps[side]], end_of_step(side), time_us);
    }
    return places;
  };
  std::array<Point, 2> from = places_at(span.from_us);
  std::int64_t from_us = span.from_us;
  do {
    const Span piece{from_us, std::min(end_of_step(0).time_us, end_of_step(1).time_us)};
    const std::array<Point, 2> to = places_at(piece.to_us);
    const Offsets offsets(from, to);
    const Point shortest =
        offsets.at(shortest_share(offsets.from, offsets.to, bounds_->least_degree_m()));
    const auto most_m2 = [&] {
      return std::max(bounds_->most_m2(offsets.from), bounds_->most_m2(offsets.to));
    };
    if (std::abs(offsets.to.x) > 180 || !is_settled(bounds_->least_m2(shortest), most_m2, piece))
      measure_piece(from, to, piece);
    from = to;
    from_us = piece.to_us;
  } while (from_us < span.to_us);
}

void PairWalk::measure_piece(const std::array<Point, 2>& from, const std::array<Point, 2>& to,
                             Span piece) {
  const auto place_at = [&](std::size_t side, double share) {
    return between(from[side], to[side], share);
  };
  const auto distance_m_at = [&](double share) {
    return step_m(place_at(0, share), place_at(1, share));
  };
  const auto time_at = [piece](double share) {
    return time_between(piece.from_us, piece.to_us, share);
  };
  Approach approach{
      .start_m = step_m(from[0], from[1]), .end_m = step_m(to[0], to[1]), .closest_m = HUGE_VAL};
  Closest closest;
  const auto consider = [&](double share, double distance_m) {
    if (distance_m < approach.closest_m)
      approach = {approach.start_m, approach.end_m, share, distance_m};
    const std::int64_t distance_um = std::llround(distance_m * 1e6);
    if (distance_um < closest.distance_um)
      closest = {distance_um, time_at(share), between(place_at(0, share), place_at(1, share), 0.5)};
  };
  consider(0, approach.start_m);
  if (from != to) {
    // The plane is laid at the piece's middle, and then where that puts them closest.
    const Offsets offsets(from, to);
    double share = 0.5;
    for (int round = 0; round < 2; ++round) {
      share =
          shortest_share(offsets.from, offsets.to,
                         ellipsoid::degree_m((place_at(0, share).y + place_at(1, share).y) / 2));
    }
    if (share > 0 && share < 1) consider(share, distance_m_at(share));
    consider(1, approach.end_m);
  }
  if (const std::optional<Shares> part = approach.within(within_m_, distance_m_at)) {
    const Span span{time_at(part->from), time_at(part->to)};
    closest.time_us = std::clamp(closest.time_us, span.from_us, span.to_us);
    meet(span, closest);
  }
}

void PairWalk::meet(Span span, const Closest& closest) {
  if (is_open_ && (span.from_us > open_.end.time_us || span.from_us < open_.start.time_us))
    finish();
  if (!is_open_) {
    is_open_ = true;
    open_ = {.end = {span.from_us}};
    open_.start = end_at(span.from_us, chains_, &open_.texts);
  }
  if (span.to_us >= open_.end.time_us) {
    open_.end.time_us = span.to_us;
    chains_at_end_ = chains_;
  }
  if (closest < open_.closest) {
    open_.closest = closest;
    beyond_closest_m2_ =
        squared((static_cast<double>(closest.distance_um) / 1e6) + distance_error_m);
  }
}

Meeting::End PairWalk::end_at(std::int64_t time_us, const Nodes& chains,
                              std::array<Bytes, 2>* texts) const {
  Meeting::End end{time_us};
  for (std::size_t side = 0; side < 2; ++side) {
    const Along at = fixes_.at_time(time_us, chains[side].fixes);
    end.travelled_m[side] = fixes_.travelled_m(at);
    if (texts != nullptr) (*texts)[side] = fixes_.text(at.fix);
  }
  return end;
}

void PairWalk::finish() {
  if (!std::exchange(is_open_, false)) return;
  open_.end = end_at(open_.end.time_us, chains_at_end_);
  sink_(open_);
}

}  // namespace geoshard::encounters
