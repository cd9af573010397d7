#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/sort_key.hpp"
#include "io/write/ordered_output.hpp"
#include "io/write/result_table.hpp"
#include "jobs/cluster/match_table.hpp"
#include "jobs/cluster/membership.hpp"

namespace geoshard::cluster {

/// What was written, on all ranks together.
struct Tally {
  std::uint64_t clusters = 0;
  std::uint64_t members = 0;
  std::uint64_t outliers = 0;
  std::uint64_t stationary_clusters = 0;
  std::uint64_t stationary_points = 0;
};

/// The job's output files.
class Results {
 public:
  /// Collective.
  Results(Job& job, const ClusterOptions& options, ColumnKinds kinds);

  /// Whether the segments must come with their movement.
  bool needs_movement() const { return points_ || sample_ || (table_ && table_->holds_geometry()); }
  bool needs_coordinates() const {
    return needs_movement() || (matches_ && matches_->needs_coordinates());
  }

  /// Null without `--matches`.
  MatchTable* matches() { return matches_.get(); }

  /// Collective. Uses up the segments and the verdicts.
  Tally write(Segments& segments, RecordQueue& verdicts);

 private:
  struct Outcome;

  void add_row(const Outcome& outcome);
  void add_dsc_line(const Outcome& outcome);
  void add_points(const Outcome& outcome);
  void append_key(const Name& name, std::int64_t sub_id, char separator);

  Job& job_;
  ColumnKinds kinds_;
  bool repr_only_;
  bool is_planar_;
  std::unique_ptr<ResultTable> table_;
  std::unique_ptr<OrderedOutput> dsc_lines_;  // In place of the table.
  std::unique_ptr<ResultTable> points_;
  std::unique_ptr<MatchTable> matches_;
  std::unique_ptr<TableSample> sample_;  // Of the segments, whether or not they are written.
  SortKey key_;
  std::vector<Value> row_;
  std::string text_;
  GeometryBuilder builder_;
};

}  // namespace geoshard::cluster
