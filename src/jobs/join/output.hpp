#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/sort_key.hpp"
#include "io/write/ordered_output.hpp"
#include "jobs/join/triples.hpp"
#include "jobs/join/verifier.hpp"
#include "pairs/pair_sample.hpp"
#include "pairs/results/pair_output.hpp"

namespace geoshard::join {

/// The join's output file: pairs as a table or as triples, or the rows of one side.
class Output {
 public:
  /// Collective. Make it before reading, so that a path that cannot be written fails early.
  Output(Job& job, const Settings& settings, OpenSides& inputs);

  /// Collective. Call it before adding anything.
  void adapt_to(const Sides& sides);

  void add_pair(const PerSide<const Record*>& records, const Link& link);

  /// Every match, whether or not the output lists pairs.
  void sample_match(const PerSide<const Record*>& records) {
    if (sample_ != nullptr) sample_->count_match(records);
  }

  /// Null for triples.
  PairOutput* table() { return table_ ? &*table_ : nullptr; }

  /// Collective.
  void finish();

 private:
  std::string_view id_of(Side side, const Record& record);

  Job& job_;
  const Settings& settings_;
  std::optional<PairOutput> table_;
  std::optional<OrderedOutput> triples_;
  TripleEncoder encoder_;
  PerSide<bool> has_ids_{};
  std::optional<PairSample> triples_sample_;
  PairSample* sample_ = nullptr;  // That, or the table's.

  SortKey key_;
  PerSide<std::string> numbers_;
  std::vector<std::string> relation_names_;  // By RelationSet.
};

}  // namespace geoshard::join
