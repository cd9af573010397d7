#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/sort_key.hpp"
#include "pairs/results/pair_table.hpp"

namespace geoshard::pairs {

class Summaries;

/// Makes of a job's pairs what the request asks for: a row each, summaries, or unmatched rows.
class PairOutput {
 public:
  /// Collective. Call it before reading. `role` names the output if it lists the pairs.
  PairOutput(Job& job, const Request& request, OpenSides& inputs, const std::string& role,
             const std::vector<Column>& columns);
  ~PairOutput();

  bool holds_geometry() const { return table_.holds_geometry(); }

  PairSample* sample() { return table_.sample(); }

  /// Whether a sum goes by PairRow::target_share.
  bool shares_sums() const;

  /// Collective. See PairTable::adapt_to.
  void adapt_to(const Sides& sides, const Drawing& drawing,
                const std::vector<std::string>& unused = {});

  /// `key` begins with the source's row, and gives the pair's place in the output.
  void add_pair(Bytes key, const PairRow& row);

  /// The side whose rows must each be ended, if any.
  std::optional<Side> listed_side() const { return listed_side_; }

  /// Once for each row of that side, on any rank, with the number of its pairs on all.
  void end_row(const Record& record, std::uint64_t pairs);

  /// Appends a record with all that is needed of this one, which may lack its geometry.
  void append_portable(std::string& out, Side side, const Record& record) const;

  /// Collective.
  void finish();

 private:
  const Request& request_;
  std::unique_ptr<Summaries> summaries_;
  PairTable table_;
  std::optional<Side> listed_side_;
  std::optional<Side> drawn_side_;
  PerSide<std::size_t> cell_counts_{};
  SortKey key_;
};

}  // namespace geoshard::pairs
