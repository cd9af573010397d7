#include "pairs/results/match_tally.hpp"

#include <utility>

#include "core/codec.hpp"

namespace geoshard::pairs {

void MatchTally::end_row(const Batch& batch, Side side, Block::Row& row) {
  const std::uint32_t matches = std::exchange(row.matches, 0);
  if (batch.has_all_partners_of(side, row)) return settle(side, row.record, matches);
  const bool speaks_for_row = batch.speaks_for(side, row);
  if (speaks_for_row && listed_ == side) {
    spread_.add_record(side, *row.record, bytes_of(matches));
  } else if (speaks_for_row || matches > 0) {
    spread_.add_note(side, row.record->row, bytes_of(matches));
  }
}

[[gnu::flatten]] void MatchTally::end_rows(Batch& batch, Side side) {
  for (Block::Row& row : batch.blocks[side].rows) end_row(batch, side, row);
}

void MatchTally::settle(Side side, const Record* record, std::uint64_t matches) {
  if (listed_ == side && !earlier_.empty()) {
    if (const auto found = earlier_.find(record->row); found != earlier_.end())
      matches += found->second;
  }
  if (matches == 0) ++unmatched_[side];
  if (listed_ == side) output_->end_row(*record, matches);
}

void MatchTally::finish(std::initializer_list<Side> sides) {
  std::uint64_t matches = 0;
  spread_.gather(
      [&](const SpreadRows::Row& /*row*/, Bytes note) { matches += decoded<std::uint32_t>(note); },
      [&](const SpreadRows::Row& row) { settle(row.side, row.record, std::exchange(matches, 0)); });
  for (const Side side : sides) job_.count(name_for(name_of(side), "unmatched"), unmatched_[side]);
}

}  // namespace geoshard::pairs
