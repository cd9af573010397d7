#include "io/read/positions/positions.hpp"

#include "geometry/globe/crs.hpp"
#include "geoshard/error.hpp"
#include "io/read/bbox_warning.hpp"
#include "io/read/positions/deduplicator.hpp"
#include "io/read/positions/position_parser.hpp"
#include "io/read/positions/repeat_watch.hpp"
#include "io/read/positions/repeated_hours.hpp"
#include "io/read/read_table.hpp"
#include "io/read/shares.hpp"

namespace geoshard {
namespace {

void report_layout(Job& job, const PositionParser& parser, const TableSchema& schema,
                   const InputOptions& input) {
  job.fact("columns", describe(parser.columns(), schema));
  if (!parser.columns().time.empty()) {
    job.fact("time_format", input.layout == "esri" ? input.layout : parser.time_format());
  }
  if (!parser.crs().empty()) job.fact("crs", describe_crs(parser.crs()));
}

/// Collective.
void count_skipped(Job& job, const InputOptions& input, bool has_times,
                   const SkippedPositions& skipped) {
  job.count("no_position", skipped.no_position);
  if (job.comm().any(skipped.at_zero_zero > 0)) job.count("at_zero_zero", skipped.at_zero_zero);
  if (job.comm().any(skipped.not_visible > 0)) job.count("not_visible", skipped.not_visible);
  if (has_times) job.count("no_time", skipped.no_time);
  if (input.bbox) job.count("excluded_by_bbox", skipped.outside_bbox);
}

/// Collective. `refusal` is set where the ids may be row numbers.
void check_ids(Job& job, const RepeatWatch& repeats, const std::optional<Error>& refusal) {
  if (!repeats.no_id_repeats(job.comm())) return;
  if (refusal) throw Error(*refusal);
  job.warn(
      "no id occurs twice, so nothing moves; choose the column that names the object with --id");
}

}  // namespace

std::uint32_t source_limit(const Comm& comm, const Input& input) {
  return stretch_limit(comm, input) + comm.size();
}

std::uint64_t read_positions(Job& job, Input& table, const PositionRequest& request,
                             FunctionRef<void(const PositionBatch&)> consume) {
  const InputOptions& input = table.options();
  const PositionRequest to_parse = input.dedupe ? Deduplicator::needs(request) : request;
  SkippedPositions skipped;
  RepeatWatch repeats;
  RepeatedHours repeated_hours(job, to_parse);
  Deduplicator deduplicator(job, request);
  std::uint64_t positions = 0;
  const auto hand_over = [&](const PositionBatch& batch) {
    positions += batch.size();
    consume(batch);
  };
  const auto take = [&](const PositionBatch& batch) {
    repeats.add(batch);
    if (input.dedupe) {
      deduplicator.add(batch);
    } else if (batch.size() > 0) {
      hand_over(batch);
    }
  };

  std::unique_ptr<PositionParser> parser;
  std::optional<Error> of_row_numbers;
  const TableTotals totals = read_table(job, table, [&](const TableSchema& schema) {
    const bool is_first_file = parser == nullptr;
    parser = std::make_unique<PositionParser>(schema, input, to_parse, skipped, repeated_hours);
    if (is_first_file) report_layout(job, *parser, schema, input);
    if (!of_row_numbers && to_parse.id && input.id.empty() && input.where.empty() && !input.bbox &&
        !request.takes_any_id && may_number_rows(schema, parser->columns())) {
      of_row_numbers.emplace(
          schema.path + ": no id occurs twice, so that column names rows and not what moves",
          "give --id the column of the object, or @file; " + list_columns(schema));
    }
    return FilePlan{parser->requests(), [&](const Rows& rows) { take(parser->parse(rows)); },
                    [&](const RowBlock& block) { return parser->passes_over(block, schema); }};
  });

  count_skipped(job, input, to_parse.time, skipped);
  repeated_hours.replay(request.id, stretch_limit(job.comm(), table) + job.comm().rank(), take);
  if (input.dedupe) deduplicator.replay(hand_over);
  job.count("positions", positions);
  check_ids(job, repeats, of_row_numbers);
  if (!input.dedupe && !request.drops_repeats) {
    if (!request.id || !request.time) repeats.add_head(job.comm(), table);
    repeats.warn_of_repeated_fixes(job);
  }

  const std::uint64_t global_positions = job.comm().sum(positions);
  if (global_positions == 0 && job.comm().any(skipped.outside_bbox > 0)) {
    job.warn(bbox_keeps_nothing("position", *input.bbox, request.planar ? "" : wgs84));
  } else if (global_positions == 0 && job.comm().any(skipped.no_time > 0)) {
    job.warn("no row gives a position with a time; check --time with `geoshard inspect`");
  } else if (global_positions == 0 && totals.global_rows > 0 && input.where.empty()) {
    job.warn("no row gives a position; check --lon, --lat and --time with `geoshard inspect`");
  }
  return global_positions;
}

}  // namespace geoshard
