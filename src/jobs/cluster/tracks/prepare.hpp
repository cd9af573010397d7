#pragma once

#include "engine/job.hpp"
#include "geoshard/cluster.hpp"
#include "io/read/input.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"

namespace geoshard::cluster {

/// Collective. Reads and projects the positions, and gives each trajectory to one rank, in time
/// order and without repeated times, spikes or, on request, stays.
void prepare_trajectories(Job& job, const ClusterOptions& options, Input& positions,
                          bool keep_coordinates, Trajectories& trajectories);

}  // namespace geoshard::cluster
