#pragma once

#include <cstdint>
#include <vector>

#include "geoshard/cluster.hpp"
#include "jobs/cluster/tracks/radii.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"

namespace geoshard::cluster {

/// A random part of all points, by rising time and the same on every rank.
struct Sample {
  struct Entry {
    Fix fix;
    std::int64_t radius = 0;
    std::uint32_t object = 0;
    float links = 0;  ///< An estimate of its links to earlier points, sampled or not.
  };

  std::vector<Entry> entries;
  double points_per_entry = 1;
  std::int64_t typical_interval_s = 0;

  double estimated_links() const;
};

/// Collective.
Sample draw_sample(Job& job, const ClusterOptions& options, Trajectories& trajectories,
                   const Radii& radii, std::int64_t eps_t_s);

}  // namespace geoshard::cluster
