#pragma once

#include <cstdint>
#include <span>

#include "geoshard/cluster.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"
#include "partitioners/time.hpp"

namespace geoshard::cluster {

/// A link stores the time between its points in 32 bits.
constexpr std::int64_t longest_eps_t_s = 2'000'000'000;

/// An edge stores its slices in 16 bits.
constexpr std::uint32_t most_slices = 65535;

/// The time parameters, with defaults filled in.
struct Timing {
  std::int64_t eps_t_s = 0;
  std::int64_t delta_t_s = 0;
  std::int64_t median_interval_s = -1;  ///< Negative if no default needed it.

  // Without `--eps-t`, on all ranks together.
  std::uint64_t slow_trajectories = 0;
  std::int64_t longest_tolerance_s = 0;

  /// The time that the links of a trajectory may span: its own median interval if it logs markedly
  /// less often than the rest and `--eps-t` is left out, and otherwise `eps_t_s`.
  std::int64_t tolerance_of(std::span<const Fix> fixes) const;
};

/// Collective.
Timing choose_timing(const Comm& comm, const ClusterOptions& options, Trajectories& trajectories);

/// Collective. Up to `slices` periods with like numbers of points.
TimeSlabs cut_slices(const Comm& comm, std::uint32_t slices, Trajectories& trajectories);

}  // namespace geoshard::cluster
