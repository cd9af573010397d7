#include "movement/events/zone_columns.hpp"

#include <algorithm>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/plain_id.hpp"
#include "geoshard/error.hpp"
#include "io/read/columns/columns.hpp"

namespace geoshard {
namespace {

using Names = std::initializer_list<std::string_view>;

std::optional<std::size_t> first_like(const TableSchema& schema, Names usual_names) {
  const std::vector<std::size_t> found =
      columns_like(schema, {usual_names.begin(), usual_names.size()});
  return found.empty() ? std::nullopt : std::optional(found.front());
}

/// Whole numbers, other than those that a GIS or a data frame gives to the rows that it exports.
bool starts_with_own_numbers(const TableSchema& schema) {
  if (first_like(schema, {"", "fid", "objectid", "unnamed0"}) == 0) return false;
  const std::vector<std::string> values = sample_values(schema, 0);
  const std::size_t numbers = std::ranges::count_if(
      values, [](const std::string& value) { return parse_integer(plain_id(value)).has_value(); });
  return numbers * 2 > values.size();
}

}  // namespace

std::size_t find_name_column(const TableSchema& schema, const std::string& wanted) {
  if (!wanted.empty()) return column_named(schema, wanted, "--zone-column");
  if (!schema.has_header && schema.columns.size() > 1) return 1;
  const auto usual =
      first_like(schema, {"borough", "boroname", "name", "zone", "community", "stationname"});
  if (usual) return *usual;
  throw Error(schema.path + " has no column called Borough or name",
              "pick one with --zone-column; " + list_columns(schema));
}

std::optional<std::size_t> find_layer_id_column(const TableSchema& schema,
                                                const std::string& wanted) {
  if (!wanted.empty()) return column_named(schema, wanted, "--zone-id");
  return first_like(schema, {"locationid", "zoneid"});
}

std::optional<std::size_t> find_station_id_column(const TableSchema& schema) {
  return first_like(schema, {"stationid", "stationnumber", "stationcode", "terminalnumber",
                             "kioskid", "id", "code"});
}

std::size_t find_table_id_column(const TableSchema& schema, const std::string& wanted) {
  if (const auto column = find_layer_id_column(schema, wanted)) return *column;
  return starts_with_own_numbers(schema) ? 0 : find_station_id_column(schema).value_or(0);
}

}  // namespace geoshard
