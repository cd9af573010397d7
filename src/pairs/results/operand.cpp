#include "pairs/results/operand.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/require.hpp"
#include "io/read/cell_order.hpp"
#include "io/read/columns/columns.hpp"

namespace geoshard::pairs {
namespace {

bool take_prefix(std::string& name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return false;
  name.erase(0, prefix.size());
  return true;
}

}  // namespace

Operand::Operand(std::string name, const std::string& flag, OpenSides& inputs,
                 std::span<const Column> pair_columns, ValueType if_blank) {
  const bool says_target = take_prefix(name, "target.");
  const bool says_pair = !says_target && take_prefix(name, "pair.");
  const auto of_pair = std::ranges::find(pair_columns, name, &Column::name);
  if (!says_target && of_pair != pair_columns.end()) {
    require(says_pair || !find_column(inputs.tables[target].input->schema(), name, flag),
            fmt::format("{}: both the target and the pair have a column {}", flag, name),
            fmt::format("give target.{0} or pair.{0}", name));
    column_ = *of_pair;
    is_of_target_ = false;
    position_ = of_pair - pair_columns.begin();
    return;
  }
  require(!says_pair, fmt::format("{}: the pair has no column {}", flag, name));
  const KeptColumn column = inputs.typed_column(target, name, flag, if_blank);
  column_ = column.output_column(column.name);
  position_ = inputs.carry(target, column);
}

Value Operand::value_in(const PairRow& row) const {
  return comparable(is_of_target_
                        ? value_of_cell(row.records[target]->cell(position_), column_.type)
                        : row.values[position_]);
}

}  // namespace geoshard::pairs
