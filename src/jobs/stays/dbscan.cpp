#include "jobs/stays/dbscan.hpp"

namespace geoshard::stays {

void Dbscan::cluster(std::span<const Point> places) {
  const auto count = static_cast<std::uint32_t>(places.size());
  sites_.clear();
  items_.clear();
  nodes_.clear();
  leaders_.assign(count, none);
  if (count == 0) return;
  for (std::uint32_t point = 0; point < count; ++point)
    items_.push_back({distance::Bounds::of(sites_.emplace_back(places[point])), point});
  distance::add_tree(nodes_, items_, 0, count, 8);

  is_core_.assign(count, true);
  for (std::uint32_t point = 0; least_neighbours_ > 1 && point < count; ++point) {
    std::uint64_t neighbours = 0;
    visit_neighbours(point,
                     [&](std::uint32_t /*other*/) { return ++neighbours < least_neighbours_; });
    is_core_[point] = neighbours >= least_neighbours_;
  }

  is_spent_.assign(nodes_.size(), false);
  for (std::uint32_t first = 0; first < count; ++first) {
    if (!is_core_[first] || leaders_[first] != none) continue;
    leaders_[first] = first;
    for (frontier_.assign(1, first); !frontier_.empty();) {
      const std::uint32_t point = frontier_.back();
      frontier_.pop_back();
      claim_below(0, point);
    }
  }
}

void Dbscan::visit_neighbours(std::size_t point,
                              FunctionRef<bool(std::uint32_t)> wants_more) const {
  double squared_reach = radius_m_ * radius_m_;
  distance::search_tree(nodes_, 0, distance::Bounds::of(sites_[point]), squared_reach,
                        [&](const distance::Node& leaf) {
                          for (std::uint32_t i = leaf.begin; i < leaf.end && squared_reach >= 0;
                               ++i) {
                            if (are_near(point, items_[i].point) && !wants_more(items_[i].point))
                              squared_reach = -1;
                          }
                        });
}

/// Adds the point's free core neighbours to its cluster. Returns whether the node is spent.
bool Dbscan::claim_below(std::uint32_t node, std::uint32_t point) {
  const distance::Node& own = nodes_[node];
  if (is_spent_[node]) return true;
  if (distance::squared_gap(distance::Bounds::of(sites_[point]), own.bounds) >
      radius_m_ * radius_m_)
    return false;
  bool is_spent = true;
  if (!own.is_leaf()) {
    is_spent = claim_below(node + 1, point);
    is_spent = claim_below(own.second_child, point) && is_spent;
  }
  for (std::uint32_t i = own.begin; own.is_leaf() && i < own.end; ++i) {
    const std::uint32_t other = items_[i].point;
    if (!is_core_[other] || leaders_[other] != none) continue;
    if (are_near(point, other)) {
      leaders_[other] = leaders_[point];
      frontier_.push_back(other);
    } else {
      is_spent = false;
    }
  }
  is_spent_[node] = is_spent;
  return is_spent;
}

void Dbscan::for_each_leader_near(std::size_t point, FunctionRef<void(std::uint32_t)> visit) const {
  visit_neighbours(point, [&](std::uint32_t other) {
    if (is_core_[other]) visit(leaders_[other]);
    return true;
  });
}

}  // namespace geoshard::stays
