#include <cmath>

#include "cli/command.hpp"
#include "cli/commands/movement_options.hpp"
#include "core/numbers/quantity.hpp"
#include "geoshard/cluster.hpp"
#include "jobs/cluster/check_options.hpp"
#include "partitioners/partitioners.hpp"

namespace geoshard {
namespace {

std::int64_t read_whole_seconds(std::string_view text) {
  const double seconds = parse_duration_s(text);
  if (seconds > 1e15 || std::abs(seconds - std::round(seconds)) > 1e-6) {
    throw UsageError("expected a whole number of seconds", "times are rounded down to seconds");
  }
  return std::llround(seconds);
}

class ClusterCommand : public JobCommand {
 public:
  ClusterCommand() : JobCommand("cluster", "Find the stretches that objects travelled together") {
    declare_files(options());
    declare_join(options());
    declare_clustering(options());
    options().group("Input");
    options().text("trajectory", job_.trajectory, "COLUMN",
                   "Divides an object's points into trajectories");
    options().flag("planar", job_.planar, "Coordinates are x and y in metres, not degrees");
    declare_input_options(options(), job_.positions, InputKind::positions);
    options().group("Load balancing");
    options().number("sample-freq", job_.sample_freq, "Share of the points to plan the cells from");
    options().integer("max-samples", job_.max_samples, 1, INT64_MAX, "Most points in that sample");
    std::vector<std::string> partitioners = partitioner_names();
    partitioners.insert(partitioners.begin(), {"auto", "time"});
    declare_run_options(job_.run, {"dsc"}, partitioners);
    options().usual({"output", "matches", "delta-t", "min-move", "id", "time", "ranks", "map"});
    example("Stretches travelled within 100 m of each other",
            "crossroads.csv -o clusters.geojson --eps-sp 100m");
    example("Who moved with whom for two minutes or more",
            "crossroads.csv --matches convoys.csv --eps-sp 100m --delta-t 2min");
  }

 private:
  template <class Target>
  static Option& seconds(OptionList& list, std::string name, Target& target_s, std::string help) {
    return list.value(std::move(name), "DURATION", std::move(help),
                      [&target_s](std::string_view text) { target_s = read_whole_seconds(text); });
  }

  void declare_files(OptionList& list) {
    declare_positions(list, job_.positions);
    list.output("output", job_.output, "The segments, each with its cluster").alias("o");
    list.output("points", job_.points, "Every point, with its segment and cluster");
    list.flag("repr-only", job_.repr_only, "Write only the points of representatives")
        .alias("representatives-only")
        .needs({"points"});
    list.output("matches", job_.matches, "Who moved with whom, from when to when");
    list.text("cache", job_.cache, "DIR",
              "Keep points and links here for runs with other segmentation or clustering options");
  }

  void declare_join(OptionList& list) {
    list.group("Moving together");
    list.length("eps-sp", job_.eps_sp, "Greatest distance between companions, such as 100m")
        .alias("radius")
        .required();
    seconds(list, "eps-t", job_.eps_t_s, "Greatest time between two linked points")
        .alias("time-tolerance")
        .shows_default("the median sampling interval, or the slower object's own");
    seconds(list, "delta-t", job_.delta_t_s, "Least time that two objects must stay together")
        .alias("min-together")
        .shows_default("3 median sampling intervals");
    list.integer("eps-sp-method", job_.eps_sp_method, 1, 2,
                 "1: a fixed radius; 2: --eps-sp is a share of a quadtree cell's diagonal")
        .alias("radius-method");
    list.number("max-cell", job_.max_cell, "Share of all points that such a cell may hold")
        .shows_default("0.03")
        .needs({"eps-sp-method"});
    list.flag("projected-radius", job_.projected_radius,
              "Measure --eps-sp in Web Mercator metres, not on the ground");
    list.length("min-move", job_.min_move_m,
                "Leave out stretches that stay within this distance for --min-stay");
    seconds(list, "min-stay", job_.min_stay_s, "Least time of a stretch that --min-move leaves out")
        .shows_default(std::to_string(job_.min_stay_s) + "s")
        .needs({"min-move"});
  }

  void declare_clustering(OptionList& list) {
    list.group("Segmentation");
    list.integer("tsa", job_.tsa, 1, 2,
                 "Cut where 1: the amount of company, 2: the set of companions changes")
        .alias("segmentation");
    list.integer("w", job_.w, 1, INT32_MAX, "Points to compare on each side of a cut")
        .alias("window");
    list.number("tau", job_.tau, "Change, from 0 to 1, that a cut must exceed")
        .alias("cut-threshold");
    list.group("Clustering");
    list.number("alpha-x", job_.alpha_x,
                "Least similarity of a member, in standard deviations above the mean")
        .alias("similarity-threshold");
    list.number("k-x", job_.k_x, "Least vote of a representative, likewise")
        .alias("vote-threshold");
    list.integer("slices", job_.slices, 1, INT32_MAX, "Periods that get thresholds of their own");
  }

  void check() override { cluster::check_options(job_); }
  Summary run_job(MPI_Comm communicator) override { return run_cluster(communicator, job_); }

  ClusterOptions job_;
};

}  // namespace

std::unique_ptr<Command> make_cluster_command() { return std::make_unique<ClusterCommand>(); }

}  // namespace geoshard
