#include "jobs/hexbin/check_options.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "jobs/hexbin/groups.hpp"
#include "jobs/hexbin/store.hpp"
#include "stores/settlement.hpp"

namespace geoshard::hexbin {
namespace {

void check_levels(const std::vector<int>& levels) {
  require(!levels.empty(), "--levels names no level");
  for (const int level : levels) {
    const std::string name = "level " + std::to_string(level);
    require(level >= 0 && level <= finest_level, "there is no " + name, "--levels takes 0 to 15");
    require(std::ranges::count(levels, level) == 1, "--levels names " + name + " twice");
  }
}

void check_input(const HexbinOptions& options) {
  const InputOptions& input = options.positions;
  require(input.id.empty() || input.dedupe, "hexbin uses --id only with --dedupe");
  const bool describes_time = !input.time.empty() || !input.time_format.empty() ||
                              !input.timezone.empty() || !input.input_timezone.empty();
  require(!describes_time || !options.period.empty() || input.dedupe || !input.where.empty(),
          "hexbin uses --time, --time-format, --input-timezone and --timezone only with "
          "--period, --dedupe or --where");
}

void check_output(const HexbinOptions& options) {
  const bool has_periods = !options.period.empty() || !options.period_label.empty();
  const bool counts_only = options.value.empty() && !options.density;
  const RunOptions& run = options.run;
  require(!options.output.empty(), "hexbin needs --output");
  const bool is_table = !names_store(options.output) && run.format != "geohex-tsv";
  require(is_table || !Groups::are_wanted(options),
          "a store and --format geohex-tsv have no columns for --by or --distinct",
          "write a table file");
  require(is_table || !Periods(options).recur(),
          "--period " + options.period + " is only for a table file",
          "a store keeps hours, days or months");
  stores::check_options(options.replace, options.add, names_store(options.output));
  if (names_store(options.output)) {
    require(has_periods, "a store keeps its counts by period",
            "add --period day, or name this run's data with --period-label");
    require(run.format.empty() && !run.parts && !run.verbatim,
            "--format, --parts and --verbatim are for files, not for a store");
    require(!names_cassandra(options.output) || counts_only,
            "the Cassandra table has no columns for --value or --density",
            "write those to a file or to SQLite");
  } else {
    require(run.format != "geohex-tsv" || (!has_periods && counts_only),
            "--format geohex-tsv has no columns for periods, --value or --density",
            "use --format tsv");
  }
}

}  // namespace

void check_options(const HexbinOptions& options) {
  check_levels(options.levels);
  check_input(options);
  check_output(options);
  require(options.period.empty() || options.period_label.empty(),
          "give --period or --period-label, not both");
  const auto is_control = [](unsigned char c) { return c < ' '; };
  require(std::ranges::none_of(options.period_label, is_control),
          "--period-label holds a line break or another control character");
  require_no_partitioner(options.run, "hexbin");
}

}  // namespace geoshard::hexbin
