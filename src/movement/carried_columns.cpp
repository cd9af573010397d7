#include "movement/carried_columns.hpp"

#include <algorithm>
#include <optional>

#include "io/formats/registry.hpp"
#include "io/read/columns/position_columns.hpp"
#include "io/read/group_columns.hpp"

namespace geoshard {

CarriedColumns::Selection CarriedColumns::carry(std::span<const KeptColumn> columns) {
  Selection selection;
  for (const KeptColumn& column : columns) {
    const auto found = std::ranges::find_if(all_, [&column](const KeptColumn& other) {
      return other.selector == column.selector && other.name == column.name &&
             other.type == column.type;
    });
    selection.push_back(found - all_.begin());
    if (found == all_.end()) all_.push_back(column);
  }
  return selection;
}

CarriedColumns::Selection CarriedColumns::keep(Job& job, const Input& positions,
                                               std::span<const std::string> names,
                                               const std::string& output) {
  if (output.empty()) return {};
  std::vector<KeptColumn> kept;
  std::optional<std::size_t> geometry;
  if (may_keep_all(names) && !positions.schema().columns.empty()) {
    geometry = find_position_columns(positions.schema(), positions.options()).geometry;
  }
  for (const std::string& name : names) {
    std::vector<KeptColumn> found = find_kept_columns(job, positions, name, geometry,
                                                      holds_types(output, job.options().format));
    // A named column is spelt as it was given. Reading names one that is missing.
    if (name != "all") {
      found.resize(1, KeptColumn(name));
      found[0].name = name;
    }
    kept.insert(kept.end(), found.begin(), found.end());
  }
  return carry(kept);
}

void CarriedColumns::add_to(std::vector<Column>& columns, const Selection& selection,
                            const std::string& prefix) const {
  for (const std::size_t i : selection)
    columns.push_back(all_[i].output_column(free_name(prefix + all_[i].name, "kept_", columns)));
}

void CarriedColumns::add_requests(const TableSchema& schema,
                                  std::vector<ColumnRequest>& requests) const {
  for (const KeptColumn& column : all_) requests.push_back(column.request(schema));
}

Bytes CarriedColumns::text_of(const Rows& rows, std::size_t row, std::size_t other_columns) const {
  return text_.of(all_.size(), [&](std::size_t column) {
    return rows.column(other_columns + column).text[row];
  });
}

std::span<const Bytes> CarriedColumns::cells(Bytes text, const Selection& selection) const {
  if (selection.empty()) return {};
  all_cells_.resize(all_.size());
  CarriedText::unpack(text, all_cells_);
  cells_.clear();
  for (const std::size_t i : selection) cells_.push_back(all_cells_[i]);
  return cells_;
}

void CarriedColumns::append_values(std::vector<Value>& row, Bytes text,
                                   const Selection& selection) const {
  const std::span<const Bytes> own = cells(text, selection);
  for (std::size_t i = 0; i < own.size(); ++i) row.push_back(all_[selection[i]].value(own[i]));
}

}  // namespace geoshard
