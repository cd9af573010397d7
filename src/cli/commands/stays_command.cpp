#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "cli/commands/movement_options.hpp"
#include "geoshard/stays.hpp"
#include "jobs/stays/check_options.hpp"

namespace geoshard {
namespace {

class StaysCommand : public JobCommand {
 public:
  StaysCommand()
      : JobCommand("stays", "Find where objects stopped, and the places that they come back to") {
    OptionList& list = options();
    declare_positions(list, job_.movement.positions);
    list.output("output", job_.output, "The stays").alias("o");
    list.output("places", job_.places,
                "Each object's places, with home and work if there is a --timezone");
    list.length("roam", job_.roam_m, "Staying within this distance is a stop")
        .shows_default("100m");
    list.duration("stop", job_.stop_s, "A stop lasts longer than this").shows_default("5min");
    list.duration("longest-silence", job_.longest_silence_s,
                  "A stay goes on through a silence of up to this")
        .shows_default("3d");
    list.length("place-radius", job_.place_radius_m, "Stays within this distance are neighbours")
        .needs({"places"});
    list.integer("min-stays", job_.min_stays, 1, INT32_MAX,
                 "The neighbours that a core stay has, itself included")
        .needs({"places"});
    list.flag("shared-places", job_.shared_places, "Cluster the stays of all objects together")
        .needs({"places"});
    list.integer("min-objects", job_.min_objects, 1, INT64_MAX,
                 "Leave out the places that fewer objects used")
        .needs({"shared-places"});
    declare_movement_options(list, job_.movement, "the first fix of each stay or place");
    declare_run_options(job_.run, {}, {});
    list.usual({"output", "places", "roam", "stop", "shared-places", "id", "time", "timezone",
                "ranks", "map"});
    example("Where ships were moored", "ships.csv -o moorings.gpkg --roam 100m --stop 10min");
    example("Each vehicle's places, with home and work",
            "fleet.csv -o stays.csv --places places.csv --timezone Europe/Madrid");
    example("Anchorages", "ships.csv --places anchorages.geojson --shared-places --min-objects 3");
  }

 private:
  void check() override { stays::check_options(job_); }

  Summary run_job(MPI_Comm communicator) override { return run_stays(communicator, job_); }

  StaysOptions job_;
};

}  // namespace

std::unique_ptr<Command> make_stays_command() { return std::make_unique<StaysCommand>(); }

}  // namespace geoshard
