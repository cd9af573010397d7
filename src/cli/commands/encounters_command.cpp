#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/commands/movement_options.hpp"
#include "geoshard/encounters.hpp"
#include "jobs/encounters/check_options.hpp"
#include "partitioners/partitioners.hpp"

namespace geoshard {
namespace {

class EncountersCommand : public JobCommand {
 public:
  EncountersCommand() : JobCommand("encounters", "Find who came close to whom, and when") {
    OptionList& list = options();
    declare_positions(list, job_.movement.positions);
    list.output("output", job_.output, "The encounters").alias("o").required();
    list.length("within", job_.within_m, "How near two objects must come");
    list.duration("merge", job_.merge_s, "Join a pair's encounters that are less than this apart");
    list.duration("min-duration", job_.min_duration_s, "Then drop shorter encounters");
    declare_speed(list, "min-speed", job_.min_speed_m_per_s,
                  "Both objects are on average at least this fast");
    declare_speed(list, "below-speed", job_.below_speed_m_per_s, "Both are slower than this");
    list.list("same", job_.same, "COLUMN",
              "Pair only objects that agree in these columns; A=B if --with calls it B");
    list.inputs("with", job_.with.paths, "Pair the objects only with those of these positions");
    list.inputs("outside", job_.outside.paths,
                "Drop the encounters that are closest in these zones");
    declare_zone_margin(list, job_.zone_margin_m, "outside");
    declare_layer_options(list, job_.outside, "outside");
    declare_movement_options(list, job_.movement, "each object's latest fix at the start");
    const std::size_t declared = list.all().size();
    declare_input_options(list, job_.with, InputKind::positions, "with-");
    for (std::size_t i = declared; i < list.all().size(); ++i)
      list.all()[i].needs_one_of = {"with"};
    std::vector<std::string> partitioners = partitioner_names();
    partitioners.insert(partitioners.begin(), {"auto", "time"});
    declare_run_options(job_.run, {}, partitioners);
    list.usual({"within", "min-duration", "min-speed", "same", "with", "outside", "keep", "id",
                "time", "ranks", "map"});
    example("Near misses", "ships.csv -o near_misses.gpkg --within 100m --min-speed 2kn");
    example("Long meetings",
            "ships.csv -o meetings.csv --within 500m --min-duration 30min --merge 1h");
  }

 private:
  void check() override { encounters::check_options(job_); }

  Summary run_job(MPI_Comm communicator) override { return run_encounters(communicator, job_); }

  EncountersOptions job_;
};

}  // namespace

std::unique_ptr<Command> make_encounters_command() { return std::make_unique<EncountersCommand>(); }

}  // namespace geoshard
