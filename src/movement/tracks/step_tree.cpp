#include "movement/tracks/step_tree.hpp"

#include "geometry/globe/ellipsoid.hpp"

namespace geoshard {

Box box_of_steps(std::span<const Fix> fixes) {
  Box box;
  for (const Fix& fix : fixes) box.expand(fix.place.x, fix.place.y);
  return box.width() > 180 ? Box{-180, box.min_y, 180, box.max_y} : box;
}

DistanceBounds::DistanceBounds(const Box& extent) {
  const Point polar = ellipsoid::degree_m(std::max(-extent.min_y, extent.max_y));
  const Point equatorial = ellipsoid::degree_m(std::max({0.0, extent.min_y, -extent.max_y}));
  // A chord is shorter than its arc by no more than this.
  const double angle =
      std::min(std::max(extent.width(), extent.height()), 180.0) * ellipsoid::radians_per_degree;
  constexpr double rounding = 1e-8;
  const double least = 1 - rounding - (angle * angle / 23);
  least_m_ = {polar.x * least, equatorial.y * least};
  most_m_ = {equatorial.x * (1 + rounding), polar.y * (1 + rounding)};
}

StepTrees::Node StepTrees::add(const Track& track, FixRange fixes) {
  const Node node{entries_.size(), fixes};
  entries_.push_back({});
  if (node.is_leaf()) {
    entries_.back().box = box_of_steps(track.fixes(fixes));
    return node;
  }
  const Node first = add(track, {fixes.first, middle_of(fixes)});
  const Node second = add(track, {middle_of(fixes), fixes.last});
  Entry& entry = entries_[node.index];
  entry = {box(first), second.index};
  entry.box.expand(box(second));
  return node;
}

}  // namespace geoshard
