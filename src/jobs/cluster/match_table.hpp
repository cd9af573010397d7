#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "engine/group_by_key.hpp"
#include "geoshard/cluster.hpp"
#include "io/write/result_table.hpp"
#include "jobs/cluster/segments/matches.hpp"
#include "jobs/cluster/table_parts.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"

namespace geoshard::cluster {

/// The output of `--matches`: who moved with whom, from when to when.
class MatchTable {
 public:
  /// Collective.
  MatchTable(Job& job, const ClusterOptions& options, ColumnKinds kinds);

  bool needs_coordinates() const { return table_.holds_geometry(); }

  /// Both owners of a pair call this, as each knows only one of the names.
  void add(const Trajectory& own, std::uint32_t other, std::span<const Match> matches);

  /// Collective.
  void finish();

 private:
  /// The lesser trajectory's match, or the name of the greater, which sorts first by lacking one.
  struct Half {
    std::optional<Match> match;
    Bytes name;
    Bytes coordinates;
  };

  Job& job_;
  ColumnKinds kinds_;
  bool is_planar_;
  ResultTable table_;
  GroupByKey<std::uint64_t, Half> halves_;  // By pair.
};

}  // namespace geoshard::cluster
