#include "jobs/cluster/tracks/radii.hpp"

#include <algorithm>
#include <cmath>

#include "jobs/cluster/check_options.hpp"
#include "jobs/cluster/limits.hpp"

namespace geoshard::cluster {

Radii::Radii(Job& job, const ClusterOptions& options, Trajectories& trajectories)
    : eps_sp_(options.eps_sp), stretched_(!options.planar && !options.projected_radius) {
  if (options.eps_sp_method == 1 || trajectories.global_points() == 0) return;
  job.phase("radii");
  Area root = extent_of(job.comm(), trajectories);
  if (!options.planar && root.x1 - root.x0 > half_turn_m) {
    spans_antimeridian_ = true;
    const Area across = extent_of(job.comm(), trajectories);
    spans_antimeridian_ = across.x1 - across.x0 < root.x1 - root.x0;
    if (spans_antimeridian_) root = across;
  }
  quadtree_.push_back({root});
  const double capacity = static_cast<double>(trajectories.global_points()) * max_cell_of(options);
  grow_quadtree(job, static_cast<std::uint64_t>(std::ceil(capacity)), trajectories);
}

/// Collective.
Radii::Area Radii::extent_of(const Comm& comm, Trajectories& trajectories) const {
  const auto around = [](const Area& a, const Area& b) {
    return Area{std::min(a.x0, b.x0), std::min(a.y0, b.y0), std::max(a.x1, b.x1),
                std::max(a.y1, b.y1)};
  };
  Area extent;
  trajectories.for_each([&](const Trajectory& trajectory) {
    for (const Fix& fix : trajectory.fixes) {
      const Fix at = in_quadtree(fix);
      extent = around(extent, {at.x, at.y, at.x, at.y});
    }
  });
  return comm.all_reduce(extent, around);
}

/// Collective. Adds a level at a time, from the counts of all ranks.
void Radii::grow_quadtree(Job& job, std::uint64_t capacity, Trajectories& trajectories) {
  std::vector<std::uint64_t> counts{trajectories.global_points()};
  for (std::size_t level_start = 0;;) {
    const std::size_t next_start = quadtree_.size();
    for (std::size_t cell = level_start; cell < next_start; ++cell) {
      if (counts[cell - level_start] <= capacity) continue;
      if (quadtree_[cell].area.squared_diagonal() > 4) split(cell);
      if (quadtree_.size() * 4 * sizeof(Cell) > indivisible_bytes(job)) {
        refuse_size(job, "the quadtree of radii", "raise --max-cell");
      }
    }
    level_start = next_start;
    if (level_start == quadtree_.size()) return;

    counts.assign(quadtree_.size() - level_start, 0);
    std::size_t leaf = level_start;
    trajectories.for_each([&](const Trajectory& trajectory) {
      for (const Fix& fix : trajectory.fixes) {
        const Fix at = in_quadtree(fix);
        if (!quadtree_[leaf].area.holds(at)) leaf = leaf_of(at);
        if (leaf >= level_start) ++counts[leaf - level_start];
      }
    });
    job.comm().sum_each(counts);
  }
}

void Radii::split(std::size_t cell) {
  const auto [x0, y0, x1, y1] = quadtree_[cell].area;
  const std::int32_t x = x0 + (x1 - x0 + 1) / 2;
  const std::int32_t y = y0 + (y1 - y0 + 1) / 2;
  quadtree_[cell].children = quadtree_.size();
  quadtree_.insert(quadtree_.end(),
                   {{{x0, y0, x, y}}, {{x, y0, x1, y}}, {{x0, y, x, y1}}, {{x, y, x1, y1}}});
}

std::size_t Radii::leaf_of(const Fix& fix) const {
  std::size_t cell = 0;
  while (const std::uint32_t children = quadtree_[cell].children) {
    const Area& south_west = quadtree_[children].area;
    cell = children + (fix.x >= south_west.x1 ? 1 : 0) + (fix.y >= south_west.y1 ? 2 : 0);
  }
  return cell;
}

std::int64_t Radii::ground_radius_at(std::int64_t y) const {
  const double stretch = stretched_ ? mercator_stretch(static_cast<double>(y)) : 1;
  return static_cast<std::int64_t>(std::floor(eps_sp_ * stretch + 0.5));
}

void Radii::look_up(const Fix& fix) const {
  if (!quadtree_.empty()) {
    known_area_ = quadtree_[leaf_of(fix)].area;
    const double diagonal = std::sqrt(static_cast<double>(known_area_.squared_diagonal()));
    known_radius_ = std::max<std::int64_t>(1, static_cast<std::int64_t>(eps_sp_ * diagonal));
    return;
  }
  // The radius grows away from the equator, so it is constant in a band on one side of it if it is
  // the same at both edges.
  known_radius_ = ground_radius_at(fix.y);
  known_area_ = {};
  for (const std::int32_t height : {1 << 16, 1 << 11}) {
    const std::int32_t y0 = fix.y & -height;
    if (ground_radius_at(y0) == known_radius_ && ground_radius_at(y0 + height) == known_radius_) {
      known_area_ = {INT32_MIN, y0, INT32_MAX, y0 + height};
      return;
    }
  }
}

}  // namespace geoshard::cluster
