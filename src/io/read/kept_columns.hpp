#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/formats/table_format.hpp"
#include "io/read/cells.hpp"
#include "io/read/input.hpp"

namespace geoshard {

/// A column that a job carries from its input to an output.
struct KeptColumn {
  /// Its text as it is written. `column` is a name or a number.
  KeptColumn(std::string column = {}) : selector(column), name(std::move(column)) {}

  /// How to ask one of the input's files for it.
  ColumnRequest request(const TableSchema& schema) const;

  Column output_column(std::string output_name) const;

  Value value(Bytes carried) const { return type ? value_of_cell(carried, type->kind) : carried; }

  std::string selector;
  std::string name;
  std::optional<ColumnType> type;  ///< If it is set, the job carries cells.
};

/// Whether one of the names is `all`, which an Input must know.
bool may_keep_all(std::span<const std::string> names);

/// The columns that a name of `--keep` stands for; none if the input has no such column. `all`,
/// unless a column is called so, leaves out only the geometry, which is at `geometry_column`. An
/// output that `holds_types` gets cells, and any other the input's spelling.
std::vector<KeptColumn> find_kept_columns(Job& job, const Input& input, const std::string& name,
                                          std::optional<std::size_t> geometry_column,
                                          bool holds_types);

/// The column of a flag that compares or adds up values, as cells. It is of the type `if_blank` if
/// nothing tells another.
KeptColumn typed_column(const Input& input, const std::string& name, std::string_view flag,
                        ValueType if_blank = ValueType::text);

/// Throws if a later file of an input whose every column is kept has one that the first has not.
void require_no_other_columns(const Input& input, const TableSchema& file);

}  // namespace geoshard
