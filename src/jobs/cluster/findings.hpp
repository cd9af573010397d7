#pragma once

#include <cstdint>

#include "jobs/cluster/graph.hpp"
#include "jobs/cluster/results.hpp"
#include "jobs/cluster/tracks/timing.hpp"

// What the summary says about a run beyond its counts.

namespace geoshard::cluster {

/// The parameters in effect, as the flags that would repeat the run.
void report_parameters(Job& job, const ClusterOptions& options, const Timing& timing);

void report_thresholds(Job& job, const Graph& graph);

/// Collective. `sizes` is as `assign_members` fills it.
void report_cluster_sizes(Job& job, Buckets& sizes);

struct Totals {
  std::uint64_t points = 0;
  std::uint64_t links = 0;
  std::uint64_t kept_links = 0;
  Tally tally;
};

/// The shares of outliers and of what stands still, and a warning if the answer is of little use.
void report_outcome(Job& job, const ClusterOptions& options, const Totals& totals);

}  // namespace geoshard::cluster
