#pragma once

#include <cstdint>
#include <vector>

#include "engine/buckets.hpp"
#include "geoshard/cluster.hpp"
#include "jobs/cluster/segments/segmentation.hpp"

namespace geoshard::cluster {

/// A node's place in the order of the election: the greater comes first.
struct Standing {
  std::int64_t vote = 0;
  Node node = 0;

  auto operator<=>(const Standing&) const = default;
};

/// A strong edge within one slice, as the owner of a node that may be elected holds it.
struct Arc {
  Standing from;
  Standing to;
  std::uint32_t sim = 0;
  std::uint32_t is_contest = 0;  ///< Whether `to` may be elected too, and comes later.
};

struct Graph {
  explicit Graph(MemoryPool& pool) : arcs(pool, 1) {}

  std::vector<double> least_vote;  ///< The threshold k of each slice.
  std::vector<double> least_sim;   ///< And alpha.
  Buckets arcs;
};

/// Collective. Compares the segments, sets the thresholds and keeps the strong edges. It uses up
/// the kept links and the cuts.
void build_graph(Job& job, const ClusterOptions& options, Segments& segments, Graph& graph);

}  // namespace geoshard::cluster
