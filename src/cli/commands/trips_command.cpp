#include <memory>

#include "cli/command.hpp"
#include "cli/commands/movement_options.hpp"
#include "core/time/calendar.hpp"
#include "geoshard/trips.hpp"
#include "jobs/trips/check_options.hpp"

namespace geoshard {
namespace {

class TripsCommand : public JobCommand {
 public:
  TripsCommand()
      : JobCommand("trips", "Find trips in vehicle positions, and who could share a ride") {
    declare_files(options());
    declare_cutting(options());
    declare_counting(options());
    declare_input_options(options(), trips_.positions, InputKind::positions);
    declare_run_options(trips_.run, {"esri-tsv", "esri-json", "esri-json-unenclosed"}, {});
    options().usual({"output", "flows", "paths", "gap", "roam", "zones", "id", "time", "timezone",
                     "ranks", "map"});
    example("A row for each trip", "fleet.csv -o trips.csv");
    example("Ships that report while moored, with their lines and a map",
            "ships.csv -o trips.gpkg --roam 100m --stop 3min --paths --map trips.html");
    example("Trips between districts",
            "fleet.csv --flows flows.csv --zones districts.shp --zone-column name");
  }

 private:
  void declare_files(OptionList& list) {
    declare_positions(list, trips_.positions);
    list.output("output", trips_.output, "The trips").alias("o");
    list.output("common", trips_.common, "Each origin's commonest destination");
    list.output("flows", trips_.flows, "The trips between each origin and destination");
    list.output("carpool", trips_.carpool, "Pairs of trips that could have shared a vehicle");
    list.flag("paths", trips_.paths, "Add each trip's line, driven length and reach")
        .needs({"output"});
    list.flag("causes", trips_.causes, "Add what started and what ended each trip")
        .needs({"output"});
    list.list("keep", trips_.keep, "COLUMN",
              "Copy these columns, or all, from each trip's first fix")
        .needs({"output"});
    list.flag("from-trips", trips_.from_trips,
              "The input is a table of trips: ours, Esri's or an operator's")
        .excludes({"gap", "split-days", "roam", "jump", "max-speed", "min-reach", "id", "time",
                   "lon", "lat", "geometry", "bbox", "dedupe", "keep-doubtful", "input-layout"});
    list.list("column", trips_.columns, "ROLE=COLUMN",
              "An operator's column for start_time, start_location, start_lon, end_time and so on")
        .needs({"from-trips"});
  }

  void declare_cutting(OptionList& list) {
    list.group("Finding trips");
    list.duration("gap", trips_.gap_s, "A longer silence ends a trip")
        .shows_default("15min, or twice the sampling interval");
    list.flag("split-days", trips_.split_days, "End trips at midnight, in --timezone");
    list.length("roam", trips_.roam_m, "Staying within this distance is a stop, too")
        .shows_default("100m if most trips would go nowhere and there is no --gap");
    list.duration("stop", trips_.stop_s, "A stop lasts longer than this")
        .shows_default("the gap")
        .needs({"roam"});
    declare_cleaning(list, trips_.jump_m, trips_.max_speed_m_per_s);
    list.length("min-reach", trips_.min_reach_m,
                "Drop trips that never get this far from their start");
    list.duration("min-duration", trips_.min_duration_s, "Drop shorter trips");
  }

  void declare_counting(OptionList& list) {
    list.group("Counting trips");
    list.length("cell", trips_.cell_m, "The side of a grid cell").shows_default("500m");
    list.inputs("area", trips_.area.paths,
                "Lay the grid over this file's first feature, and drop trips outside");
    declare_layer_options(list, trips_.area, "area");
    list.inputs("zones", trips_.zones.paths, "Count by these polygons instead of cells");
    declare_layer_options(list, trips_.zones, "zones");
    list.text("zone-column", trips_.zone_column, "COLUMN", "The zones' names").needs({"zones"});
    list.text("zone-id", trips_.zone_id, "COLUMN",
              "The zones' ids, as an operator's table has them")
        .needs({"zones"});
    declare_zone_margin(list, trips_.zone_margin_m, "zones");
    list.choice("period", trips_.period, Calendar::unit_names(),
                "Split the flows by the time of departure, in --timezone")
        .needs({"flows"});
    list.list("by", trips_.by, "COLUMN", "Split the flows by these columns").needs({"flows"});
    list.list("sum", trips_.sum, "COLUMN",
              "Add these columns up for each flow, or duration_s or distance_m")
        .needs({"flows"});
    list.list("mean", trips_.mean, "COLUMN", "The same for their means").needs({"flows"});
    list.integer("min-trips", trips_.min_trips, 0, INT64_MAX,
                 "The fewest trips of an origin in --common")
        .needs({"common"});
    list.duration("slice", trips_.slice_s, "Count by time of day, in slices this long")
        .needs({"common", "flows"});
    list.flag("distance", trips_.distance, "Add the distance to --common in an Esri format")
        .needs({"common"});
    list.length("carpool-radius", trips_.carpool_radius_m,
                "How far apart origins, and destinations, may be")
        .needs({"carpool"});
    list.duration("carpool-window", trips_.carpool_window_s, "How far apart departures may be")
        .shows_default("15min")
        .needs({"carpool"});
  }

  void check() override {
    trips_.fixed_gap = options().given("gap");
    trips::check_options(trips_);
  }

  Summary run_job(MPI_Comm communicator) override { return run_trips(communicator, trips_); }

  TripsOptions trips_;
};

}  // namespace

std::unique_ptr<Command> make_trips_command() { return std::make_unique<TripsCommand>(); }

}  // namespace geoshard
