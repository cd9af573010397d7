#include "web/reread/run_outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/sort_key.hpp"
#include "core/text.hpp"
#include "geometry/globe/crs.hpp"
#include "io/bytes/byte_stream.hpp"
#include "io/bytes/pipe.hpp"
#include "io/formats/registry.hpp"
#include "io/formats/shapefile_names.hpp"
#include "io/formats/sqlite/sqlite.hpp"
#include "web/reread/layer_reader.hpp"

namespace geoshard::web {
namespace {

/// hexbin's layer for each level is one table on the page.
std::string layer_name(const Summary::File& output) {
  return output.role.starts_with("hexagons_") ? "hexagons" : output.role;
}

bool is_readable(const Summary::File& output, const std::string& format) {
  const std::string& path = output.path;
  if (is_stream(path) || is_pipe(path) || path.find("://") != std::string::npos) return false;
  if (sqlite::is_database_name(path)) return output.role == "hexagons" || output.role == "totals";
  if (format.empty()) return extension_of(path) != ".nt";
  if (format == "geohex-tsv" || std::ranges::count(table_format_names(), format) > 0) return true;
  // The layout of a replaced tool holds for the tables that that tool has.
  const bool is_replaced = output.role == "pairs" || output.role == "segments" ||
                           output.role == "common" ||
                           (output.role == "trips" && format == "esri-tsv");
  return !is_replaced;
}

/// Nothing about the job's own output is left to guess.
InputOptions as_written(const Report& report, const Summary::File& output) {
  InputOptions input{.paths = {report.locate(output.path)}, .long_edges = "straight"};
  const std::string format = table_format_name(output.path, report.option("format"));
  if (format != table_format_name(output.path, "")) return input;
  if (format == "gpkg") input.layer = output.role;
  if (format == "csv" || format == "tsv") {
    input.separator = format == "csv" ? "," : "tab";
    input.quotes = "double";
  }
  return input;
}

/// The page goes by names that a Shapefile shortens, and that `geohex-tsv` does not state.
std::vector<std::string> full_names(const TableSchema& schema, const Summary::File& output) {
  if (!schema.has_header && output.role == "hexagons") return {"level", "cell", "count"};
  std::vector<std::string> names = schema.columns;
  if (extension_of(output.path) != ".shp") return names;
  for (const std::string& name :
       split("origin_cell destination_cell origin_zone destination_zone same_destination "
             "first_start_time second_start_time closest_time value_count arrival_count "
             "departure_count arrival_passenger_count departure_passenger_count",
             ' ')) {
    std::ranges::replace(names, shapefile_column_name(name), name);
  }
  return names;
}

/// A side's shape is in its own layer, once, where a table of pairs has it again in every row.
bool repeats_shapes(const Report& report) {
  return has_two_sides(report) &&
         (report.job == "join" || report.facts.contains("output_geometry"));
}

Layer read_files(const Run& run, std::span<const Summary::File> tables) {
  std::optional<LayerReader> reader;
  for (const Summary::File& table : tables) {
    Input input(run.job, as_written(run.report, table), "written", {.every_column = true});
    const bool is_alone = repeats_shapes(run.report) ||
                          (has_two_sides(run.report) && !input.schema().geometry_column);
    if (!reader) {
      reader.emplace(run.job, input, layer_name(table),
                     is_alone ? LayerReader::Source::output_alone : LayerReader::Source::output,
                     full_names(input.schema(), table));
    }
    if (reader->read(input) != table.rows)
      throw Error(input.options().paths[0] + " has changed since the run", "run the job again");
  }
  return reader->finish();
}

/// All of its periods or days, and not only the run's.
Layer read_store(const Run& run, const Summary::File& output) {
  sqlite::Database store(run.report.locate(output.path), sqlite::Database::Access::read);
  std::string table = "taxi_traffic";
  std::vector<std::string> names = split(
      "date borough arrival_count departure_count arrival_passenger_count "
      "departure_passenger_count",
      ' ');
  std::vector<std::string> terms = names;
  if (output.role == "hexagons") {
    const std::string grid = run.report.option("grid") == "h3" ? "h3" : "geohex";
    table = grid + "_counts";
    names = {"level", "cell", "count"};
    terms = {fmt::format("0 + substr({}, 1, 2)", grid), fmt::format("substr({}, 4)", grid),
             "count"};
    for (const std::string& name :
         split("period value_count sum min max mean area_km2 per_km2", ' ')) {
      const std::string any = fmt::format("SELECT 1 FROM {} WHERE {} <> '' LIMIT 1", table, name);
      if (!sqlite::select(store, any).empty()) terms.push_back(names.emplace_back(name));
    }
  }
  TableLayout layout{output.role, {}, wgs84};
  for (const std::string& name : names) layout.columns.push_back({name});
  std::optional<ImpliedShape> shape = ImpliedShape::of(layout.columns, false);
  layout.columns.push_back({"", ValueType::geometry});

  TableSample sample(run.job, layout);
  sqlite::Statement rows(
      store, fmt::format("SELECT {} FROM {} ORDER BY 1, 2, {}", fmt::join(terms, ", "), table,
                         std::min<std::size_t>(terms.size(), 4)));
  std::vector<SqlValue> fields;
  std::vector<Value> row;
  for (std::uint64_t place = 0; rows.next_row(); ++place) {
    rows.values(fields);
    row.clear();
    for (const SqlValue& field : fields)
      row.push_back(std::visit([](auto value) { return Value(value); }, field));
    row.push_back(shape ? shape->in(row) : Value());
    sample.add(SortKey().natural(place), row);
  }
  return {sample.gather()};
}

}  // namespace

bool has_two_sides(const Report& report) {
  return report.job == "join" || report.job == "near" || report.job == "overlay";
}

void read_outputs(const Run& run, Drawing& drawing) {
  std::span<const Summary::File> rest = run.report.outputs;
  while (!rest.empty()) {
    const Summary::File& first = rest.front();
    const auto end = std::ranges::find_if(
        rest, [&](const Summary::File& file) { return layer_name(file) != layer_name(first); });
    const std::span tables(rest.begin(), end);
    rest = {end, rest.end()};
    if (first.role.ends_with("rejects") || first.role == "set_aside") continue;
    if (!is_readable(first, run.report.option("format"))) {
      drawing.notes.push_back(
          fmt::format("The {} output cannot be read back, and is not shown.", first.role));
    } else if (sqlite::is_database_name(first.path)) {
      drawing.layers.push_back(read_store(run, first));
      drawing.notes.push_back(
          fmt::format("All of {} is drawn, with what other runs have stored.", first.path));
    } else {
      drawing.layers.push_back(read_files(run, tables));
    }
  }
}

}  // namespace geoshard::web
