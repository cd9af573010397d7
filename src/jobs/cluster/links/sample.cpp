#include "jobs/cluster/links/sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/sampler.hpp"
#include "jobs/cluster/links/point_grid.hpp"

namespace geoshard::cluster {
namespace {

/// What a sampled point takes in all the arrays that are made from it.
constexpr std::size_t working_bytes_per_entry = 256;

struct Drawn {
  Fix fix;
  std::uint32_t object;
  std::uint32_t interval_s;  // Since the point before it; 0 for the first.
};

/// Tests only some of many candidates, so that a dense place costs no more than an empty one.
double estimate_neighbours(const PointGrid& grid, const Probe& probe) {
  double neighbours = 0;
  grid.for_each_candidates(probe, [&](std::span<const GridPoint> candidates) {
    const std::size_t stride = candidates.size() / 16 + 1;
    for (std::size_t i = stride / 2; i < candidates.size(); i += stride) {
      if (probe.links_to(candidates[i])) neighbours += static_cast<double>(stride);
    }
  });
  return neighbours;
}

void estimate_links(Sample& sample, std::int64_t eps_t_s) {
  std::vector<GridPoint> points;
  points.reserve(sample.entries.size());
  std::uint64_t levels = 0;
  for (const Sample::Entry& entry : sample.entries) {
    points.push_back({entry.fix, entry.object});
    levels |= std::uint64_t{1} << level_of(entry.radius);
  }
  PointGrid grid;
  for (; levels != 0; levels &= levels - 1) {
    const int level = std::countr_zero(levels);
    grid.build(points, level, eps_t_s);
    for (Sample::Entry& entry : sample.entries) {
      if (level_of(entry.radius) != level) continue;
      const Probe probe(entry.fix, entry.object, entry.radius, eps_t_s);
      entry.links = static_cast<float>(estimate_neighbours(grid, probe) * sample.points_per_entry);
    }
  }
}

}  // namespace

double Sample::estimated_links() const {
  double links = 0;
  for (const Entry& entry : entries) links += entry.links;
  return links * points_per_entry;
}

Sample draw_sample(Job& job, const ClusterOptions& options, Trajectories& trajectories,
                   const Radii& radii, std::int64_t eps_t_s) {
  const auto points = static_cast<double>(trajectories.global_points());
  const std::uint64_t room = job.working_bytes() / working_bytes_per_entry;
  const auto wanted = static_cast<std::uint64_t>(std::ceil(points * options.sample_freq));
  const std::uint64_t capacity = std::min({wanted, options.max_samples, room});
  Sampler<Drawn> sampler(job.comm(), capacity);
  trajectories.for_each([&](const Trajectory& trajectory) {
    std::int64_t previous = trajectory.fixes.front().t;
    for (const Fix& fix : trajectory.fixes) {
      const std::int64_t interval_s = std::min<std::int64_t>(fix.t - previous, UINT32_MAX);
      sampler.offer({fix, trajectory.id.object, static_cast<std::uint32_t>(interval_s)});
      previous = fix.t;
    }
  });

  Sample sample;
  std::vector<std::uint32_t> intervals_s;
  for (const auto& [drawn, stands_for] : sampler.gather(capacity)) {
    sample.entries.push_back({drawn.fix, radii.of(drawn.fix), drawn.object});
    sample.points_per_entry = stands_for;
    intervals_s.push_back(drawn.interval_s);
  }
  if (sample.entries.empty()) return sample;
  const auto middle = intervals_s.begin() + intervals_s.size() / 2;
  std::ranges::nth_element(intervals_s, middle);
  sample.typical_interval_s = *middle;
  std::ranges::sort(sample.entries, {}, [](const Sample::Entry& entry) { return entry.fix.t; });
  estimate_links(sample, eps_t_s);
  return sample;
}

}  // namespace geoshard::cluster
