#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/time/calendar.hpp"
#include "pairs/results/operand.hpp"

namespace geoshard::pairs {

/// Splits a source's pairs by `--by` and `--period`.
class Groups {
 public:
  Groups(const Request& request, OpenSides& inputs, std::span<const Column> pair_columns);

  const std::vector<Column>& columns() const { return columns_; }

  /// Appends what tells the pair's group, and orders it among the others.
  void append_key(SortKey& key, const PairRow& row) const;

  /// Appends its values, for `append_values`.
  void append_label(std::string& label, const PairRow& row) const;

  /// They point into the label. An empty one gives nulls.
  void append_values(std::vector<Value>& values, Bytes label) const;

 private:
  std::optional<Calendar::Period> period_of(const PairRow& row) const;

  std::vector<Operand> operands_;
  std::optional<Calendar> calendar_;
  std::size_t time_cell_;
  std::vector<Column> columns_;
};

}  // namespace geoshard::pairs
