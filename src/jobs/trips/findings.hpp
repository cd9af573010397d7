#pragma once

#include "io/read/input.hpp"
#include "jobs/trips/results.hpp"
#include "jobs/trips/rule_choice.hpp"
#include "jobs/trips/trip_cutter.hpp"

namespace geoshard::trips {

// Counts, facts and warnings for the summary. All rest on sums of integers over the ranks.

/// Collective.
void report_fixes(Job& job, const TripsOptions& options, const CleanTally& clean,
                  const TripTally& tally);

/// Points out a column that may name the trips already.
void mention_trip_column(Job& job, const Input& input);

/// Collective.
void report_trips(Job& job, const TripsOptions& options, const TripTally& tally);

}  // namespace geoshard::trips
