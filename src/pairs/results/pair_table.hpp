#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/write/result_table.hpp"
#include "pairs/pair_sample.hpp"
#include "pairs/results/pair_row.hpp"
#include "pairs/written_geometry.hpp"

namespace geoshard::pairs {

/// The geometry that an output's rows have, if any: a side's, or a shape that the job makes.
struct Drawing {
  std::optional<Side> side;
  std::optional<std::string> made_in;  ///< The system of such shapes.
};

/// The output file: the ids of the sides that are shown, some columns, kept ones and a geometry.
class PairTable {
 public:
  /// Collective. Make it before reading, so that a path that cannot be written fails early.
  PairTable(Job& job, const Request& request, const OpenSides& inputs, std::string role,
            std::vector<Column> columns);

  bool holds_geometry() const { return table_->holds_geometry(); }

  /// Collective. Call it before adding anything. The `unused` columns, by name, are not written.
  void adapt_to(const Sides& sides, const Drawing& drawing, const std::vector<std::string>& unused);

  void add(Bytes key, const PairRow& row);

  /// Null before `adapt_to`, and if the run has no map.
  PairSample* sample() { return sample_ ? &*sample_ : nullptr; }

  /// Collective.
  void finish();

 private:
  TableLayout layout_without_geometry() const;
  void open(const std::optional<std::string>& geometry_crs);
  void add_id(Side side, const Record* record);
  void add_kept(Side side, const Record* record);

  Job& job_;
  const Request& request_;
  const PerSide<std::vector<KeptColumn>>& kept_;
  std::string role_;
  std::vector<Column> columns_;
  std::vector<std::size_t> written_;  // Of those columns.
  std::unique_ptr<ResultTable> table_;
  std::optional<PairSample> sample_;
  PerSide<bool> has_ids_{};
  PerSide<bool> integer_ids_{};
  Drawing drawing_;
  std::optional<WrittenGeometry> geometry_;

  std::vector<Value> values_;
  PerSide<std::string> numbers_;
};

}  // namespace geoshard::pairs
