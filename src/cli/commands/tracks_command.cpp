#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "cli/commands/movement_options.hpp"
#include "geoshard/tracks.hpp"
#include "jobs/tracks/check_options.hpp"

namespace geoshard {
namespace {

class TracksCommand : public JobCommand {
 public:
  TracksCommand()
      : JobCommand("tracks", "Clean, resample and measure the tracks of moving objects") {
    OptionList& list = options();
    declare_positions(list, job_.movement.positions);
    list.output("output", job_.output, "The clean fixes, each with its step, speed and heading")
        .alias("o");
    list.output("lines", job_.lines, "A line for each run");
    list.output("objects", job_.objects, "Each object's figures and range");
    list.duration("every", job_.every_s, "Resample at each multiple of this time");
    list.length("simplify", job_.simplify_m,
                "Leave out the fixes that constant speed predicts to within this");
    list.number("range-percent", job_.range_percent,
                "The share of the fixes, nearest the centre first, that the range holds")
        .needs({"objects"});
    declare_movement_options(list, job_.movement, "each fix, or the first of a run or an object");
    declare_run_options(job_.run, {}, {});
    list.usual({"output", "lines", "objects", "every", "simplify", "max-speed", "gap", "id", "time",
                "ranks", "map"});
    example("A fix a minute, with speeds",
            "ships.csv -o clean.parquet --max-speed 60kn --every 1min");
    example("Light lines, and a row for each vehicle",
            "fleet.csv --lines lines.gpkg --simplify 10m --objects vehicles.csv");
  }

 private:
  void check() override { tracks::check_options(job_); }

  Summary run_job(MPI_Comm communicator) override { return run_tracks(communicator, job_); }

  TracksOptions job_;
};

}  // namespace

std::unique_ptr<Command> make_tracks_command() { return std::make_unique<TracksCommand>(); }

}  // namespace geoshard
