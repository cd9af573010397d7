#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <unordered_map>
#include <utility>

#include "pairs/results/pair_output.hpp"
#include "pairs/share.hpp"
#include "pairs/spread_rows.hpp"

namespace geoshard::pairs {

using MatchesByRow = std::unordered_map<std::uint64_t, std::uint64_t>;

/// Adds up each row's matches over all batches, counts the rows that have none, and ends those
/// that the output lists.
class MatchTally {
 public:
  /// `output` may be null.
  MatchTally(Job& job, PairOutput* output)
      : job_(job),
        output_(output),
        listed_(output != nullptr ? output->listed_side() : std::nullopt),
        spread_(job) {}

  /// Takes the row's count of matches in this batch, and clears it.
  void end_row(const Batch& batch, Side side, Block::Row& row);

  void end_rows(Batch& batch, Side side);

  /// In place of those, for a row whose total is known. Only a listed row needs its record.
  void settle(Side side, const Record* record, std::uint64_t matches);

  /// Rows that were in no batch, and are not listed.
  void add_unmatched(Side side, std::uint64_t rows) { unmatched_[side] += rows; }

  /// Of the listed side, with rows that were in no batch. Call it before any row ends.
  void set_earlier_matches(MatchesByRow matches) { earlier_ = std::move(matches); }

  /// Collective. Reports the unmatched rows of those sides.
  void finish(std::initializer_list<Side> sides);

 private:
  Job& job_;
  PairOutput* output_;
  std::optional<Side> listed_;
  PerSide<std::uint64_t> unmatched_{};
  MatchesByRow earlier_;
  SpreadRows spread_;  // Their notes are counts of matches.
};

}  // namespace geoshard::pairs
