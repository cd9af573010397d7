#include "jobs/cluster/links/layout.hpp"

#include <algorithm>
#include <vector>

namespace geoshard::cluster {
namespace {

/// A cell of this many points is searched within the processor's cache.
constexpr std::uint64_t best_points_per_cell = 32768;

/// A pair's links travel as one block per slab, which should hold about this many samples or more.
constexpr std::int64_t least_samples_per_slab = 24;

std::uint32_t wanted_cells(const Job& job, const Sample& sample, std::uint64_t global_points) {
  const std::uint64_t points_per_cell =
      std::clamp<std::uint64_t>(job.working_bytes() / 400, 1, best_points_per_cell);
  const std::uint64_t by_size = global_points / points_per_cell;
  return std::max<std::uint64_t>(std::min<std::uint64_t>(by_size, sample.entries.size() / 8),
                                 16 * job.comm().size());
}

}  // namespace

Layout plan_layout(Job& job, const Sample& sample, std::uint64_t global_points,
                   std::int64_t eps_t_s) {
  std::vector<CellWork> work;
  work.reserve(sample.entries.size());
  // Looking for a point's links takes about as long as writing six of them.
  for (const Sample::Entry& entry : sample.entries)
    work.push_back({entry.fix.t, box_around(entry.fix, entry.radius), 1 + (entry.links / 6.0)});
  const std::int64_t step_s = std::max(eps_t_s, sample.typical_interval_s);
  return plan_cells(
      job, work,
      {wanted_cells(job, sample, global_points), eps_t_s, least_samples_per_slab * step_s});
}

}  // namespace geoshard::cluster
