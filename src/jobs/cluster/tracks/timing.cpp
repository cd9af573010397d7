#include "jobs/cluster/tracks/timing.hpp"

#include <algorithm>

#include "jobs/cluster/quantiles.hpp"

namespace geoshard::cluster {
namespace {

/// Collective. The quantiles of `value(fixes, i)` for each index from `first` of each trajectory.
template <class Value>
std::vector<std::int64_t> quantiles_of(const Comm& comm, std::uint32_t parts,
                                       Trajectories& trajectories, std::size_t first, Value value) {
  std::vector<std::int64_t> values;
  return quantiles(comm, parts, [&](ValueSink sink) {
    trajectories.for_each([&](const Trajectory& trajectory) {
      values.resize(trajectory.fixes.size() - first);
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = value(trajectory.fixes, first + i);
      sink(values);
    });
  });
}

/// The median interval, if that is over one and a half times `usual_s`; otherwise `usual_s`.
std::int64_t own_interval_s(std::span<const Fix> fixes, std::int64_t usual_s) {
  if (fixes.size() < 3) return usual_s;
  std::vector<std::int64_t> long_ones;
  for (std::size_t i = 1; i < fixes.size(); ++i) {
    const std::int64_t interval_s = fixes[i].t - fixes[i - 1].t;
    if (2 * interval_s > 3 * usual_s) long_ones.push_back(interval_s);
  }
  const std::size_t above_median = (fixes.size() - 1) / 2;
  if (long_ones.size() <= above_median) return usual_s;
  const auto median = long_ones.end() - static_cast<std::ptrdiff_t>(above_median) - 1;
  std::ranges::nth_element(long_ones, median);
  return std::min(*median, longest_eps_t_s);
}

}  // namespace

std::int64_t Timing::tolerance_of(std::span<const Fix> fixes) const {
  return slow_trajectories == 0 ? eps_t_s : own_interval_s(fixes, eps_t_s);
}

Timing choose_timing(const Comm& comm, const ClusterOptions& options, Trajectories& trajectories) {
  if (options.eps_t_s && options.delta_t_s) return {*options.eps_t_s, *options.delta_t_s};
  const auto median = quantiles_of(comm, 2, trajectories, 1, [](auto fixes, std::size_t i) {
    return fixes[i].t - fixes[i - 1].t;
  });
  const std::int64_t interval_s = median.empty() ? 0 : median.front();
  Timing timing{options.eps_t_s.value_or(std::min(interval_s, longest_eps_t_s)),
                options.delta_t_s.value_or(3 * interval_s), interval_s};
  if (options.eps_t_s) return timing;
  std::uint64_t slow = 0;
  std::int64_t longest_s = timing.eps_t_s;
  trajectories.for_each([&](const Trajectory& trajectory) {
    const std::int64_t own_s = own_interval_s(trajectory.fixes, timing.eps_t_s);
    slow += own_s > timing.eps_t_s ? 1 : 0;
    longest_s = std::max(longest_s, own_s);
  });
  timing.slow_trajectories = comm.sum(slow);
  timing.longest_tolerance_s = static_cast<std::int64_t>(comm.max(longest_s));
  return timing;
}

TimeSlabs cut_slices(const Comm& comm, std::uint32_t slices, Trajectories& trajectories) {
  auto borders = quantiles_of(comm, slices, trajectories, 0,
                              [](auto fixes, std::size_t i) { return fixes[i].t; });
  borders.erase(std::unique(borders.begin(), borders.end()), borders.end());
  return TimeSlabs(std::move(borders));
}

}  // namespace geoshard::cluster
