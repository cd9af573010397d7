#pragma once

#include <cstdint>
#include <vector>

#include "geoshard/cluster.hpp"
#include "jobs/cluster/tracks/fix.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"

namespace geoshard::cluster {

/// The radius of every point, in projected metres.
class Radii {
 public:
  /// Collective.
  Radii(Job& job, const ClusterOptions& options, Trajectories& trajectories);

  /// Remembers an area of equal radius, which the next point is likely to be in too.
  std::int64_t of(const Fix& fix) const {
    const Fix at = in_quadtree(fix);
    if (!known_area_.holds(at)) look_up(at);
    return known_radius_;
  }

 private:
  struct Area {
    std::int32_t x0 = INT32_MAX;
    std::int32_t y0 = INT32_MAX;
    std::int32_t x1 = INT32_MIN;
    std::int32_t y1 = INT32_MIN;

    /// Leaves out the upper edges, which a quadtree cell shares with its neighbours.
    bool holds(const Fix& fix) const {
      return x0 <= fix.x && fix.x < x1 && y0 <= fix.y && fix.y < y1;
    }
    std::int64_t squared_diagonal() const { return squared_distance({0, x0, y0}, {0, x1, y1}); }
  };

  struct Cell {
    Area area;
    std::uint32_t children = 0;  // The first of four, or 0 in a leaf.
  };

  Fix in_quadtree(const Fix& fix) const {
    return spans_antimeridian_ && fix.x < 0 ? turned(fix, 1) : fix;
  }

  Area extent_of(const Comm& comm, Trajectories& trajectories) const;
  void grow_quadtree(Job& job, std::uint64_t capacity, Trajectories& trajectories);
  void split(std::size_t cell);
  std::size_t leaf_of(const Fix& fix) const;
  std::int64_t ground_radius_at(std::int64_t y) const;
  void look_up(const Fix& fix) const;

  double eps_sp_;
  bool stretched_;
  bool spans_antimeridian_ = false;
  std::vector<Cell> quadtree_;  // Empty with method 1.
  mutable Area known_area_;
  mutable std::int64_t known_radius_ = 0;
};

}  // namespace geoshard::cluster
