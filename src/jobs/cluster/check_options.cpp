#include "jobs/cluster/check_options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/require.hpp"
#include "io/formats/registry.hpp"
#include "jobs/cluster/tracks/timing.hpp"
#include "partitioners/partitioners.hpp"

namespace geoshard::cluster {
namespace {

bool is_share(double value) { return value > 0 && value <= 1; }

void check_files(const ClusterOptions& options) {
  require(!options.positions.paths.empty(), "no positions are given");
  const std::array outputs = {options.output, options.points, options.matches};
  require(std::ranges::count(outputs, "") < 3, "there is no output to write",
          "name one with -o, --points or --matches");
  require(options.run.format != "dsc" || !options.output.empty(), "--format dsc needs -o");
  require(!options.repr_only || !options.points.empty(), "--repr-only needs --points");
  for (const std::string& path : outputs) {
    require(path.empty() || std::ranges::count(outputs, path) == 1 ||
                (holds_layers(path, options.run.format) && options.run.format != "dsc"),
            "--output, --points and --matches must be different files, or one GeoPackage");
  }
}

void check_radius(const ClusterOptions& options) {
  require(options.eps_sp_method == 1 || options.eps_sp_method == 2,
          "--eps-sp-method must be 1 or 2");
  if (options.eps_sp_method == 1) {
    require(options.eps_sp >= 1 && options.eps_sp <= coordinate_limit,
            "--eps-sp must be from 1 to 1e9 metres",
            "a share of the quadtree cell's diagonal needs --eps-sp-method 2");
    require(!options.max_cell, "--max-cell needs --eps-sp-method 2");
  } else {
    require(is_share(options.eps_sp),
            "with --eps-sp-method 2, --eps-sp must be above 0 and at most 1",
            "it is a share of the quadtree cell's diagonal");
    require(is_share(max_cell_of(options)), "--max-cell must be above 0 and at most 1",
            "it is a share of all points, not a percentage");
  }
  require(!options.projected_radius || (options.eps_sp_method == 1 && !options.planar),
          "--projected-radius has no effect with --planar or --eps-sp-method 2");
}

}  // namespace

void check_options(const ClusterOptions& options) {
  check_files(options);
  check_radius(options);
  const std::int64_t eps_t_s = options.eps_t_s.value_or(0);
  require(eps_t_s >= 0 && eps_t_s <= longest_eps_t_s, "--eps-t must be from 0 to 2e9 seconds");
  require(options.delta_t_s.value_or(0) >= 0, "--delta-t must not be negative");
  require(options.min_move_m >= 0, "--min-move must not be negative");
  require(options.min_stay_s >= 1, "--min-stay must be at least 1 second");
  require(options.tsa == 1 || options.tsa == 2, "--tsa must be 1 or 2");
  require(options.w >= 1, "--w must be at least 1");
  require(options.tau >= 0 && options.tau <= 1, "--tau must be from 0 to 1");
  require(std::isfinite(options.alpha_x) && std::isfinite(options.k_x),
          "--alpha-x and --k-x must be finite");
  require(options.slices >= 1 && options.slices <= most_slices, "--slices must be from 1 to 65535");
  require(is_share(options.sample_freq), "--sample-freq must be above 0 and at most 1");
  require(options.max_samples >= 1, "--max-samples must be at least 1");
  require_one_partitioner(options.run);
  const std::string& method = options.run.partitioner;
  if (!method.empty() && method != "auto" && method != "time") make_partitioner(method);
}

}  // namespace geoshard::cluster
