#include "jobs/trips/findings.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/read/columns/position_columns.hpp"
#include "jobs/trips/check_options.hpp"

namespace geoshard::trips {
namespace {

/// Collective. Counts the amount if its option is in use, and returns the sum over all ranks.
std::uint64_t count(Job& job, std::string_view name, std::uint64_t amount, bool applies = true) {
  if (applies) job.count(name, amount);
  return job.comm().sum(amount);
}

}  // namespace

void report_fixes(Job& job, const TripsOptions& options, const CleanTally& clean,
                  const TripTally& tally) {
  const bool drops_trips =
      options.min_duration_s || options.min_reach_m || !options.area.paths.empty();
  job.count("vehicles", clean.objects);
  const std::uint64_t used = count(job, "fixes_in_trips", tally.fixes_in_trips);
  const std::uint64_t dropped =
      count(job, "fixes_in_dropped_trips", tally.fixes_in_dropped_trips, drops_trips);
  const std::uint64_t parked =
      count(job, "parked_fixes",
            clean.kept - clean.lone - tally.fixes_in_trips - tally.fixes_in_dropped_trips,
            options.roam_m.has_value());
  if (parked > 0 && used + dropped == 0)
    job.warn("every vehicle counts as parked; give a lower --roam, or --gap alone");
}

void mention_trip_column(Job& job, const Input& input) {
  const TableSchema& schema = input.schema();
  if (schema.columns.empty()) return;
  const PositionColumns columns = find_position_columns(schema, input.options());
  const std::optional<std::size_t> trip = unused_trip_column(schema, columns);
  if (!trip) return;
  std::string id;
  for (const std::size_t column : columns.id) id += flag_value(schema, column) + ",";
  job.fact("trip_column",
           fmt::format("{} is not used; --id {}{} keeps its trips apart",
                       excerpt(schema.columns[*trip]), id, flag_value(schema, *trip)));
}

void report_trips(Job& job, const TripsOptions& options, const TripTally& tally) {
  const std::uint64_t trips = count(job, "trips", tally.trips);
  const std::uint64_t round = count(job, "round_trips", tally.round_trips);
  if (!options.from_trips) job.count("trips_cut_off", tally.cut_off);
  const std::uint64_t brief = count(job, "trips_below_min_duration", tally.below_min_duration,
                                    options.min_duration_s.has_value());
  const std::uint64_t near =
      count(job, "trips_below_min_reach", tally.below_min_reach, options.min_reach_m.has_value());
  const std::uint64_t outside =
      count(job, "trips_outside_area", tally.outside_area, !options.area.paths.empty());
  const bool counts_by_zone =
      !options.zones.paths.empty() && !(options.common.empty() && options.flows.empty());
  const std::uint64_t unzoned =
      count(job, "trips_outside_zones", tally.outside_zones, counts_by_zone);

  if (const std::uint64_t located = trips - job.comm().sum(tally.known_by_ids); located > 0)
    job.fact("trips_ending_where_they_began", share_text(round, located));
  if (2 * round > trips && !options.roam_m && !options.min_reach_m && !options.from_trips) {
    job.warn(
        fmt::format("{} trips end within {} m of their start; if the vehicles also report "
                    "while parked, find their stops with --roam 100m",
                    share_text(round, trips), round_trip_m));
  }
  if (trips == 0 && brief > 0) job.warn("no trip is left; lower --min-duration");
  if (trips == 0 && near > 0) job.warn("no trip is left; lower --min-reach");
  if (outside > trips) {
    job.warn(share_text(outside, outside + trips) +
             " trips have an end outside the area; check --area");
  }
  if (2 * unzoned > trips) {
    job.warn(share_text(unzoned, trips) + " trips have an end in no zone; check --zones");
  }
}

}  // namespace geoshard::trips
