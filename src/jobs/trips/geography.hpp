#pragma once

#include <memory>
#include <string>

#include "engine/job.hpp"
#include "geoshard/trips.hpp"
#include "jobs/trips/places.hpp"

namespace geoshard::trips {

/// The grid and zones that the options ask for.
struct Geography {
  std::unique_ptr<Regions> grid;
  std::unique_ptr<Regions> zones;  ///< May be null.
  std::string crs;                 ///< WGS84, but for Esri's layout that of an area in degrees.
};

/// Collective.
Geography read_geography(Job& job, const TripsOptions& options, bool with_zones);

}  // namespace geoshard::trips
