#include "io/read/kept_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/read/columns/column_types.hpp"
#include "io/read/columns/columns.hpp"

namespace geoshard {
namespace {

KeptColumn kept_column(const Input& input, std::size_t column, bool holds_types) {
  KeptColumn kept(input.schema().columns[column]);
  const ColumnType type = type_of(input.schema(), column, input.options());
  if (holds_types || type.kind == ValueType::binary) kept.type = type;
  return kept;
}

bool is_geometry(const TableSchema& schema, std::size_t column,
                 std::optional<std::size_t> geometry) {
  return column == geometry || std::ranges::count(schema.box_columns, column) > 0 ||
         (schema.point_columns && std::ranges::count(*schema.point_columns, column) > 0);
}

std::vector<KeptColumn> every_column(const Input& input, std::optional<std::size_t> geometry,
                                     bool holds_types) {
  const TableSchema& schema = input.schema();
  std::map<std::string, int> uses;
  for (const std::string& name : schema.columns) ++uses[name];
  std::set<std::string> taken;
  std::vector<KeptColumn> all;
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    if (is_geometry(schema, column, geometry)) continue;
    KeptColumn& kept = all.emplace_back(kept_column(input, column, holds_types));
    if (uses[kept.name] > 1) kept.selector = std::to_string(column);
    if (kept.name.empty()) kept.name = fmt::format("column_{}", column);
    while (!taken.insert(lower_case(kept.name)).second) kept.name += fmt::format("_{}", column);
  }
  return all;
}

}  // namespace

ColumnRequest KeptColumn::request(const TableSchema& schema) const {
  const std::size_t column = column_named(schema, selector, "--keep");
  return type ? ColumnRequest{column, ColumnRequest::Wish::cells, *type} : ColumnRequest{column};
}

Column KeptColumn::output_column(std::string output_name) const {
  Column column{std::move(output_name), type ? type->kind : ValueType::text};
  if (column.type == ValueType::decimal) {
    column.decimals = type->decimals;
    column.digits = type->digits;
  }
  return column;
}

bool may_keep_all(std::span<const std::string> names) {
  return std::ranges::count(names, "all") > 0;
}

std::vector<KeptColumn> find_kept_columns(Job& job, const Input& input, const std::string& name,
                                          std::optional<std::size_t> geometry_column,
                                          bool holds_types) {
  const TableSchema& schema = input.schema();
  if (const auto column = find_column(schema, name, "--keep")) {
    KeptColumn kept = kept_column(input, *column, holds_types);
    kept.selector = name;
    return {kept};
  }
  if (name != "all") return {};
  if (!schema.unread_columns.empty()) {
    job.warn(fmt::format("--keep all leaves out the lists of {}: {}", schema.path,
                         fmt::join(schema.unread_columns, ", ")));
  }
  return every_column(input, geometry_column, holds_types);
}

KeptColumn typed_column(const Input& input, const std::string& name, std::string_view flag,
                        ValueType if_blank) {
  const TableSchema& schema = input.schema();
  KeptColumn column(name);
  column.type = {if_blank};
  if (schema.columns.empty()) return column;
  const std::size_t position = column_named(schema, name, flag);
  column.name = schema.columns[position];
  if (given_type(schema, position, input.options()) ||
      (!schema.types.empty() && schema.types[position]) ||
      !sample_values(schema, position).empty()) {
    column.type = type_of(schema, position, input.options());
  }
  return column;
}

void require_no_other_columns(const Input& input, const TableSchema& file) {
  const TableSchema& first = input.schema();
  if (!input.needs().every_column || file.columns == first.columns ||
      find_column(first, "all", "--keep"))
    return;
  std::set<std::string> known;
  for (const std::string& name : first.columns) known.insert(lower_case(name));
  for (std::size_t column = 0; column < file.columns.size(); ++column) {
    if (known.contains(lower_case(file.columns[column])) ||
        is_geometry(file, column, file.geometry_column))
      continue;
    throw Error(fmt::format("{} has the column {}, but {} has not", file.path,
                            excerpt(file.columns[column]), first.path),
                "in place of --keep all, name columns that all files have");
  }
}

}  // namespace geoshard
