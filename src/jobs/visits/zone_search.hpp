#pragma once

#include <span>

#include "io/read/features/layer.hpp"
#include "jobs/visits/visit.hpp"
#include "movement/tracks/track_source.hpp"

namespace geoshard::visits {

using StretchVisitor = FunctionRef<void(Track& track, std::span<Visit> stretches)>;

/// Collective. Visits each track, on some rank, with its stretches in the zones. Every rank holds
/// all zones if they fit; otherwise zones and tracks meet in tiles of space. Returns whether there
/// was a track.
bool find_stretches(Job& job, TrackSource& source, SpreadLayer& zones, double margin_m,
                    StretchVisitor visit);

}  // namespace geoshard::visits
