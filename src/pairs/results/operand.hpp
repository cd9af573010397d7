#pragma once

#include <span>
#include <string>

#include "core/sort_key.hpp"
#include "pairs/opening.hpp"
#include "pairs/results/pair_row.hpp"

namespace geoshard::pairs {

/// A column of the target or of the pair, which a summary reads.
class Operand {
 public:
  /// `name` may begin with "target." or "pair.". Has the inputs carry a target's column, which is
  /// of the type `if_blank` if nothing tells another.
  Operand(std::string name, const std::string& flag, OpenSides& inputs,
          std::span<const Column> pair_columns, ValueType if_blank = ValueType::text);

  const Column& column() const { return column_; }
  bool is_of_target() const { return is_of_target_; }

  /// NaN counts as null, and -0 as 0.
  Value value_in(const PairRow& row) const;

  bool operator==(const Operand& other) const {
    return is_of_target_ == other.is_of_target_ && position_ == other.position_;
  }

 private:
  Column column_;
  bool is_of_target_ = true;
  std::size_t position_ = 0;  // Among the target's cells or the pair's values.
};

}  // namespace geoshard::pairs
