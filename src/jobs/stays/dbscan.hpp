#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "geometry/distance/bounds_tree.hpp"

namespace geoshard::stays {

/// DBSCAN on the ground. A dense cluster costs about its points, not their pairs.
class Dbscan {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;
  static constexpr std::size_t bytes_per_point = 160;

  /// A core point has `least_neighbours` within the radius, itself included.
  Dbscan(double radius_m, std::uint64_t least_neighbours)
      : radius_m_(radius_m), least_neighbours_(least_neighbours) {}

  void cluster(std::span<const Point> places);

  /// The first core point of its cluster; `none` unless the point is a core one.
  std::uint32_t leader_of(std::size_t point) const { return leaders_[point]; }

  /// For a point that is not: visits the leader of each of its core neighbours.
  void for_each_leader_near(std::size_t point, FunctionRef<void(std::uint32_t leader)> visit) const;

 private:
  struct Item {
    distance::Bounds bounds;
    std::uint32_t point = 0;
  };

  bool are_near(std::size_t point, std::size_t other) const {
    return is_within(sites_[point], sites_[other], radius_m_);
  }
  void visit_neighbours(std::size_t point, FunctionRef<bool(std::uint32_t other)> wants_more) const;
  bool claim_below(std::uint32_t node, std::uint32_t point);

  double radius_m_;
  std::uint64_t least_neighbours_;
  std::vector<SurfacePoint> sites_;
  std::vector<Item> items_;
  std::vector<distance::Node> nodes_;
  std::vector<bool> is_core_;
  std::vector<bool> is_spent_;  // Per node: none of its core points is without a cluster.
  std::vector<std::uint32_t> leaders_;
  std::vector<std::uint32_t> frontier_;
};

}  // namespace geoshard::stays
