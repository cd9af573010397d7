#include "geoshard/visits.hpp"

#include <span>

#include "io/write/table_job.hpp"
#include "jobs/visits/check_options.hpp"
#include "jobs/visits/results.hpp"
#include "jobs/visits/zone_search.hpp"
#include "movement/zones/zone_sample.hpp"

namespace geoshard {
namespace visits {
namespace {

/// Collective.
void run(Job& job, const VisitsOptions& options, TrackSource& source) {
  check_options(options);
  source.open(job);
  SpreadLayer zones = read_zone_rows(
      job, options.zones, {.name_column = options.zone_column, .margin_m = options.zone_margin_m});
  sample_zones(job, zones);
  Results results(job, options, source, zones);
  const bool has_tracks = find_stretches(
      job, source, zones, options.zone_margin_m,
      [&results](Track& track, std::span<Visit> stretches) { results.add(track, stretches); });
  results.finish(has_tracks);
}

}  // namespace
}  // namespace visits

Summary run_visits(MPI_Comm communicator, const VisitsOptions& options) {
  TrackSource source(options.movement, {});
  return run_table_job(communicator, options.run,
                       [&](Job& job) { visits::run(job, options, source); });
}

}  // namespace geoshard
