#include "cli/command.hpp"
#include "cli/commands/movement_options.hpp"
#include "core/text.hpp"
#include "core/time/calendar.hpp"
#include "geoshard/hexbin.hpp"
#include "jobs/hexbin/check_options.hpp"
#include "jobs/hexbin/grid.hpp"

namespace geoshard {
namespace {

/// Adds the levels of "5,7,9" or "4..9".
void add_levels(std::string_view text, std::vector<int>& levels) {
  const auto level = [](std::string_view word) {
    return static_cast<int>(read_integer(word, 0, hexbin::finest_level));
  };
  for (const std::string& item : split(text, ',')) {
    const std::size_t dots = item.find("..");
    const int first = level(item.substr(0, dots));
    const int last = dots == std::string::npos ? first : level(item.substr(dots + 2));
    for (int i = std::min(first, last); i <= std::max(first, last); ++i) levels.push_back(i);
  }
}

class HexbinCommand : public JobCommand {
 public:
  HexbinCommand() : JobCommand("hexbin", "Count positions per hexagon, for heatmaps") {
    OptionList& list = options();
    declare_positions(list, job_.positions);
    list.output("output", job_.output,
                "A table file, FILE.sqlite or cassandra://HOST/KEYSPACE.TABLE")
        .alias("o")
        .required();
    list.choice("grid", job_.grid, {"geohex", "h3"}, "The family of hexagons");
    list.value("levels", "LEVELS", "From 0 (coarse) to 15 (fine), as 5,7,9 or 5..9",
               [this](std::string_view text) { add_levels(text, levels_); })
        .repeatable()
        .shows_default("4,5,6");
    list.text("value", job_.value, "COLUMN", "Add this column's count, sum, min, max and mean");
    list.flag("density", job_.density, "Add each cell's area and its positions per km²");
    list.choice("period", job_.period, Calendar::unit_names(),
                "Count each period apart, by the calendar of --timezone");
    list.list("by", job_.by, "COLUMN", "Count each value of these columns apart");
    list.list("distinct", job_.distinct, "COLUMN", "Count the different values of these columns");
    list.text("period-label", job_.period_label, "TEXT", "Give all positions this one period");
    list.flag("replace", job_.replace,
              "In a store, correct these files' earlier counts, or else overwrite their periods");
    list.flag("add", job_.add, "In a store, take a doubtful input as more data");
    declare_input_options(list, job_.positions, InputKind::positions);
    declare_run_options(job_.run, {"geohex-tsv"}, {});
    options().usual(
        {"grid", "levels", "value", "period", "by", "distinct", "where", "ranks", "map"});
    example("A heatmap, as a table and a page",
            "ships.csv -o cells.csv --levels 8 --map cells.html");
    example("Mean speed in each H3 cell",
            "ships.csv -o speeds.geojson --grid h3 --levels 8 --value SOG");
    example("Counts for each day, added to a database",
            "ships.csv -o heat.sqlite --period day --timezone America/New_York");
  }

 private:
  void check() override {
    if (!levels_.empty()) job_.levels = levels_;
    hexbin::check_options(job_);
  }

  Summary run_job(MPI_Comm communicator) override { return run_hexbin(communicator, job_); }

  HexbinOptions job_;
  std::vector<int> levels_;
};

}  // namespace

std::unique_ptr<Command> make_hexbin_command() { return std::make_unique<HexbinCommand>(); }

}  // namespace geoshard
