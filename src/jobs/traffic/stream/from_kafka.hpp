#pragma once

#include "engine/job.hpp"
#include "geoshard/traffic.hpp"
#include "movement/events/zone_groups.hpp"

namespace geoshard::traffic {

/// Collective. The job for a topic, until its end or until it is told to stop.
void run_from_kafka(Job& job, const TrafficOptions& options, const ZoneGroups& zones);

}  // namespace geoshard::traffic
