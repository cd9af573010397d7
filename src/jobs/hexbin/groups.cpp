#include "jobs/hexbin/groups.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "io/read/cell_order.hpp"

namespace geoshard::hexbin {

Groups::Groups(Job& job, const HexbinOptions& options, const Input& positions)
    : job_(job), by_(positions, options.by), totals_(job.pool(), job.working_bytes()) {
  for (const std::string& name : options.distinct) {
    const KeptColumn column = typed_column(positions, name, "--distinct");
    if (std::ranges::count(distinct_, column.name, &KeptColumn::name) == 0)
      distinct_.push_back(column);
  }
}

std::vector<Column> Groups::distinct_columns() const {
  std::vector<Column> columns;
  columns.reserve(distinct_.size());
  for (const KeptColumn& column : distinct_)
    columns.push_back({"distinct_" + column.name, ValueType::integer});
  return columns;
}

std::vector<KeptColumn> Groups::kept() const {
  std::vector<KeptColumn> all = by_.kept();
  all.insert(all.end(), distinct_.begin(), distinct_.end());
  return all;
}

void Groups::add(const PositionBatch& batch, const Grid& grid,
                 std::span<const std::vector<Place>> places, std::span<const Period> periods) {
  std::vector<Bytes> cells(by_.kept().size());
  for (std::size_t row = 0; row < batch.size(); ++row) {
    if (places[0][row] == no_place) continue;
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = batch.kept[i][row];
    const Bytes group = by_.key_of(cells);
    const double number = batch.numbers.empty() ? NAN : batch.numbers[0][row];
    for (const std::vector<Place>& of_level : places) {
      Key key{{{grid.cell_at(of_level[row]), periods[row]}, group}};
      const auto key_of = [&key](std::size_t /*row*/) { return key; };
      for (; key.column < distinct_.size(); ++key.column) {
        key.value = batch.kept[cells.size() + key.column][row];
        const Value value = comparable(distinct_[key.column].value(key.value));
        if (const auto* const real = std::get_if<double>(&value)) key.value = bytes_of(*real);
        if (value.index() != 0)
          totals_.update_all(1, key_of, [](Total& /*total*/, std::size_t /*row*/) {});
      }
      key.value = {};
      totals_.update_all(1, key_of, [number](Total& total, std::size_t /*row*/) {
        total.positions.add();
        if (!std::isnan(number))
          (total.values ? *total.values : total.values.emplace()).add(number);
      });
    }
  }
}

void Groups::drain(FunctionRef<void(const Bin&, const Total&, const Extras&)> visit) {
  std::vector<Value> by;
  std::vector<Value> counts(distinct_.size(), std::int64_t{0});
  totals_.drain([&](const Key& key, const Total& total) {
    if (key.column < counts.size()) {
      ++std::get<std::int64_t>(counts[key.column]);
      return;
    }
    by.clear();
    by_.append_values(by, key.row.group);
    visit(key.row.bin, total, {by, key.row.group, counts});
    std::ranges::fill(counts, std::int64_t{0});
  });
}

}  // namespace geoshard::hexbin
