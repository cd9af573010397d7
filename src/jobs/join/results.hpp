#pragma once

#include <cstdint>
#include <vector>

#include "jobs/join/output.hpp"
#include "jobs/join/point_counter.hpp"
#include "pairs/results/match_tally.hpp"

namespace geoshard::join {

/// Takes the matches as they are found, for the output and the summary.
class Results {
 public:
  Results(Job& job, const Settings& settings, Output& output, SiftedPoints sifted);

  void add_match(const Batch& batch, Pair pair, const Link& link);

  /// Takes the rows' counts of matches and clears them.
  void end_batch(Batch& batch);

  /// Collective. Writes the output, and returns the number of pairs on all ranks.
  std::uint64_t finish();

 private:
  Job& job_;
  const Settings& settings_;
  Output& output_;
  std::vector<std::uint64_t> pairs_by_relations_;
  bool reads_pairs_;  // The output does not only count them.
  std::uint64_t sifted_candidates_;
  MatchTally tally_;
};

}  // namespace geoshard::join
