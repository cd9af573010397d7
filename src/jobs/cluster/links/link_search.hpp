#pragma once

#include <cstdint>

#include "geoshard/cluster.hpp"
#include "jobs/cluster/links/mail.hpp"
#include "jobs/cluster/tracks/radii.hpp"
#include "jobs/cluster/tracks/timing.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"

namespace geoshard::cluster {

/// Sends a link block to the owners of both its trajectories. Its key there is `pair_key` of the
/// owner's trajectory and the other one. If `order` rises with time, they need not sort its links.
void send_to_both_owners(Mail& links, const Trajectories& trajectories, Bytes block,
                         std::uint32_t order = 0);

/// Collective. Finds every link once, sends it to both owners, and returns the number on all ranks.
std::uint64_t find_links(Job& job, const ClusterOptions& options, Trajectories& trajectories,
                         const Radii& radii, const Timing& timing, Mail& links);

}  // namespace geoshard::cluster
