#pragma once

#include "engine/job.hpp"
#include "geoshard/traffic.hpp"
#include "movement/events/zone_groups.hpp"

namespace geoshard::traffic {

/// Collective. The job for files, which count as one ordered input however they are shared out.
void run_from_files(Job& job, const TrafficOptions& options, const ZoneGroups& zones);

}  // namespace geoshard::traffic
