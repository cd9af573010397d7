#include "jobs/inspect/inspect.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "engine/reduce_by_key.hpp"
#include "geometry/globe/crs.hpp"
#include "geoshard/error.hpp"
#include "io/formats/geometry_field.hpp"
#include "io/read/bbox_warning.hpp"
#include "io/read/columns/column_types.hpp"
#include "io/read/columns/position_columns.hpp"
#include "io/read/features/features.hpp"
#include "io/read/positions/positions.hpp"
#include "io/write/table_job.hpp"

namespace geoshard {
namespace {

struct Ranges {
  Box extent;
  std::int64_t first_us = INT64_MAX;
  std::int64_t last_us = INT64_MIN;

  static Ranges merged(Ranges a, const Ranges& b) {
    a.extent.expand(b.extent);
    return {a.extent, std::min(a.first_us, b.first_us), std::max(a.last_us, b.last_us)};
  }
};

void report_extent(Job& job, const Box& box) {
  if (!box.empty())
    job.fact("extent", fmt::format("{},{},{},{}", box.min_x, box.min_y, box.max_x, box.max_y));
}

void inspect_positions(Job& job, Input& input, bool has_ids) {
  ReduceByKey<Bytes> ids(job.pool(), job.working_bytes());
  Ranges ranges;
  read_positions(job, input, {.id = has_ids, .takes_any_id = true},
                 [&](const PositionBatch& batch) {
                   for (std::size_t i = 0; i < batch.size(); ++i) {
                     const Box place{batch.lon[i], batch.lat[i], batch.lon[i], batch.lat[i]};
                     ranges = Ranges::merged(ranges, {place, batch.times_us[i], batch.times_us[i]});
                     if (has_ids) ids.add(batch.ids[i]);
                   }
                 });
  if (has_ids) {
    std::uint64_t distinct = 0;
    ids.shuffle(job.comm());
    ids.drain([&distinct](Bytes /*id*/, Nothing) { ++distinct; });
    job.count("distinct_ids", distinct);
  }
  ranges = job.comm().all_reduce(ranges, Ranges::merged);
  report_extent(job, ranges.extent);
  if (!ranges.extent.empty())
    job.fact("time_range", format_time(ranges.first_us) + " to " + format_time(ranges.last_us));
}

void inspect_features(Job& job, const FeatureSource& input) {
  std::uint64_t geometries = 0;
  std::uint64_t vertices = 0;
  const FeatureTotals totals = read_features(job, input, {}, [&](const Feature& feature) {
    ++geometries;
    vertices += feature.geometry.points().size();
  });
  job.count("geometries", geometries);
  job.count("vertices", vertices);
  job.fact("crs", totals.crs.empty() ? "not stated" : describe_crs(totals.crs));
  report_extent(job, totals.global_extent);
  if (const auto& bbox = input.input->options().bbox; bbox && totals.global_extent.empty())
    job.warn(bbox_keeps_nothing("row", *bbox, totals.crs));
}

bool holds_points(const TableSchema& schema, std::size_t column) {
  const std::vector<std::string> sample = sample_values(schema, column);
  return std::ranges::all_of(sample, [](const std::string& field) {
    try {
      GeometryField reader("", "", true);
      const auto geometry = reader.read(field);
      return !geometry || geometry->points().size() <= 1;
    } catch (const Error&) {
      return false;  // The sample cuts long geometries short.
    }
  });
}

std::vector<ColumnType> types_of(const TableSchema& schema, const InputOptions& options) {
  const std::optional<std::size_t> geometry = find_geometry_column(schema, options);
  std::vector<ColumnType> types(schema.columns.size(), {ValueType::geometry});
  for (std::size_t column = 0; column < types.size(); ++column) {
    if (column != geometry) types[column] = type_of(schema, column, options);
  }
  return types;
}

void inspect(Job& job, Input table) {
  const InputOptions& input = table.options();
  const TableSchema& first = table.schema();
  const PositionColumns columns = find_position_columns(first, input);
  const bool has_points =
      columns.coordinates || (columns.geometry && holds_points(first, *columns.geometry));
  job.phase("read");
  if (has_points && !columns.time.empty()) {
    inspect_positions(job, table, !columns.id.empty() || !input.id.empty());
    if (first.crs.empty() && input.crs.empty()) job.fact("crs", "not stated; taken as WGS 84");
    std::string others;
    for (const std::size_t column : columns.other_ids)
      others += (others.empty() ? "" : ", ") + excerpt(first.columns[column]);
    if (!others.empty()) job.fact("other_id_columns", others);
  } else if (columns.coordinates || columns.geometry) {
    inspect_features(job, FeatureSource(std::move(table)));
  } else {
    read_table(job, table, [](const TableSchema&) { return FilePlan{{{0}}, [](const Rows&) {}}; });
    if (!first.columns.empty())
      job.warn("found no coordinates or geometry; name them with --lon and --lat, or --geometry");
  }
}

}  // namespace

Summary run_inspect(MPI_Comm communicator, const RunOptions& run, const InputOptions& input,
                    ShowColumns show_columns) {
  return run_table_job(communicator, run, [&](Job& job) {
    Input table(job, input, "input", {.any_ranks = true});
    if (job.comm().is_root()) show_columns(table.schema(), types_of(table.schema(), input));
    inspect(job, std::move(table));
  });
}

}  // namespace geoshard
