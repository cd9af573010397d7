#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "cli/commands/movement_options.hpp"
#include "core/time/calendar.hpp"
#include "geoshard/visits.hpp"
#include "jobs/visits/check_options.hpp"

namespace geoshard {
namespace {

class VisitsCommand : public JobCommand {
 public:
  VisitsCommand() : JobCommand("visits", "Find who was in which zone, and when") {
    OptionList& list = options();
    declare_positions(list, job_.movement.positions);
    list.inputs("zones", job_.zones.paths, "The zones; shapes of one name are one zone").required();
    list.text("zone-column", job_.zone_column, "COLUMN", "The zones' names");
    declare_zone_margin(list, job_.zone_margin_m, "zones");
    declare_layer_options(list, job_.zones, "zones");
    list.output("output", job_.output, "The visits").alias("o");
    list.output("legs", job_.legs, "The passages from each visit to the next");
    list.output("flows", job_.flows, "Their number and duration between each two zones");
    list.output("totals", job_.totals, "Each zone's visits, objects, time and length");
    list.duration("merge", job_.merge_s, "Join the visits to a zone that are less than this apart");
    list.duration("min-duration", job_.min_duration_s, "Then drop shorter visits");
    list.flag("paths", job_.paths, "Add each leg's line").needs({"legs"});
    list.choice("period", job_.period, Calendar::unit_names(),
                "Split the totals by time, in --timezone")
        .needs({"totals"});
    declare_movement_options(list, job_.movement, "the latest fix when a visit or a leg begins");
    declare_run_options(job_.run, {}, {});
    list.usual({"zones", "zone-column", "zone-margin", "output", "legs", "flows", "totals", "merge",
                "min-duration", "id", "time", "ranks", "map"});
    example("Calls, and each pier's use per hour",
            "ferries.csv --zones piers.csv -o calls.csv --totals use.csv --period hour");
    example("Crossings, and how long they take",
            "ferries.csv --zones piers.csv --zone-margin 50m --flows crossings.csv");
  }

 private:
  void check() override { visits::check_options(job_); }

  Summary run_job(MPI_Comm communicator) override { return run_visits(communicator, job_); }

  VisitsOptions job_;
};

}  // namespace

std::unique_ptr<Command> make_visits_command() { return std::make_unique<VisitsCommand>(); }

}  // namespace geoshard
