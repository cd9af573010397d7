#include "jobs/trips/check_options.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/require.hpp"
#include "jobs/trips/esri_tables.hpp"
#include "movement/feed.hpp"
#include "movement/zones/zones.hpp"

namespace geoshard::trips {
namespace {

void check_ranges(const TripsOptions& options) {
  check_cleaning(options.gap_s, options.jump_m, options.max_speed_m_per_s);
  require_between("--stop", options.stop_s, 0, longest_s, "seconds");
  require_between("--min-duration", options.min_duration_s, 0, longest_s, "seconds");
  require_between("--carpool-window", options.carpool_window_s, 0, longest_s, "seconds");
  require_between("--roam", options.roam_m, 0, farthest_m, "metres");
  require_between("--min-reach", options.min_reach_m, 0, farthest_m, "metres");
  require_between("--carpool-radius", options.carpool_radius_m, 0, farthest_m, "metres");
  require_between("--cell", options.cell_m, 1, 1e6, "metres");

  const double slice_s = options.slice_s.value_or(60);
  require(slice_s > 0 && std::fmod(slice_s, 60) == 0 && std::fmod(86400, slice_s) == 0,
          "--slice must be a whole number of minutes that divides a day",
          "try 15min, 60min or 6h; a bare number is seconds");
}

void check_outputs(const TripsOptions& options) {
  const bool has_counts = !options.common.empty() || !options.flows.empty();
  const bool has_derived = has_counts || !options.carpool.empty();
  require(has_derived || !options.output.empty(), "there is no output to write",
          "give -o FILE for the trips, or --common, --flows or --carpool");
  require(!options.from_trips || options.output.empty(),
          "--from-trips reads a trips table, so it writes none",
          "name the output with --common, --flows or --carpool");
  require(has_counts || !options.output.empty() ||
              (options.zones.paths.empty() && !options.cell_m) ||
              (!options.area.paths.empty() && options.zones.paths.empty()),
          "--carpool alone uses neither --cell nor --zones", "its distance is --carpool-radius");
  require(options.zones.paths.empty() || !options.cell_m || !options.output.empty() ||
              !options.area.paths.empty(),
          "--cell has no effect where --zones replaces the grid");
  require(
      !options.from_trips || !(options.roam_m || options.min_reach_m || options.max_speed_m_per_s ||
                               options.jump_m || options.split_days),
      "a saved trips table has no fixes to cut or measure", "read the positions instead");
  require(!options.flows.empty() || (options.period.empty() && options.by.empty() &&
                                     options.sum.empty() && options.mean.empty()),
          "--period, --by, --sum and --mean have no effect without --flows");
  require(options.from_trips || (options.columns.empty() && options.zone_id.empty()),
          "--column and --zone-id have no effect without --from-trips");
}

void check_format(const TripsOptions& options) {
  const std::string& format = options.run.format;
  const bool esri_trips = format == esri_tsv && !options.output.empty();
  const bool esri_common = is_esri_format(format) && !options.common.empty();
  require(!is_esri_format(format) || esri_trips || esri_common,
          "--format " + format + " is a layout for " +
              (format == esri_tsv ? "-o and --common" : "--common") + " only");
  require(!esri_trips || (!options.paths && options.keep.empty() && !options.causes),
          "--format esri-tsv has no columns for --paths or --keep, or for --causes");
  require(!is_esri_format(format) || options.zones.paths.empty(),
          "--format " + format + " describes grid cells, so it cannot show --zones");
  require(!options.distance || esri_common,
          "--distance adds a column to --common in an Esri format",
          "the other formats always have distance_m");
}

}  // namespace

void check_options(const TripsOptions& options) {
  check_ranges(options);
  check_outputs(options);
  check_format(options);
  check_zone_options("area", options.area);
  check_zone_options("zones", options.zones, options.zone_margin_m);
  require_no_partitioner(options.run, "trips");
}

}  // namespace geoshard::trips
