#include "geoshard/cluster.hpp"

#include <algorithm>
#include <optional>

#include "core/require.hpp"
#include "geometry/globe/crs.hpp"
#include "geometry/measure.hpp"
#include "io/read/columns/position_columns.hpp"
#include "io/write/table_job.hpp"
#include "jobs/cluster/check_options.hpp"
#include "jobs/cluster/election.hpp"
#include "jobs/cluster/findings.hpp"
#include "jobs/cluster/links/cache.hpp"
#include "jobs/cluster/links/link_search.hpp"
#include "jobs/cluster/tracks/prepare.hpp"

namespace geoshard {
namespace cluster {
namespace {

/// Collective.
Tally cluster_segments(Job& job, const ClusterOptions& options, Segments& segments,
                       Results& results) {
  // Matches need no clusters.
  if (options.output.empty() && options.points.empty() && !is_sampled(job)) {
    job.phase("write");
    results.matches()->finish();
    return {};
  }
  Graph graph(job.pool());
  build_graph(job, options, segments, graph);
  report_thresholds(job, graph);
  RecordQueue verdicts(job.pool());
  Buckets sizes(job.pool(), 1);
  assign_members(job, segments, graph, elect(job, segments, graph), verdicts, sizes);
  report_cluster_sizes(job, sizes);
  return results.write(segments, verdicts);
}

/// Collective. Rank 0 has the format of the first file's times, from reading it or from the cache.
bool has_calendar_times(const Job& job) {
  const bool are_numbers = std::ranges::any_of(job.so_far().facts, [](const Summary::Fact& fact) {
    return fact.name == "time_format" && fact.value.starts_with("epoch");
  });
  return !job.comm().any(job.comm().is_root() && are_numbers);
}

/// The system of planar positions, if they have one that is not in degrees.
std::string planar_crs(const Input& positions) {
  const InputOptions& flags = positions.options();
  const TableSchema& schema = positions.schema();
  const bool is_stated =
      flags.crs.empty() && schema.geometry_column && find_position_columns(schema, flags).geometry;
  std::string crs = is_stated ? schema.crs : flags.crs;
  if (crs.empty() || is_geographic(crs)) return {};
  require(metres_per_unit(crs) == 1,
          "--planar needs metres, which " + describe_crs(crs) + " is not in", "leave --planar out");
  return crs;
}

/// Collective.
void run(Job& job, const ClusterOptions& options) {
  ClusterOptions for_results = options;
  for_results.positions.crs.clear();
  // Opened now so that a bad path fails early, and again if the columns turn out to differ.
  std::optional<Results> results(std::in_place, job, for_results, ColumnKinds());
  Input positions(job, options.positions, "input",
                  {.second_reading = !options.cache.empty(), .any_ranks = true});
  if (options.planar) for_results.positions.crs = planar_crs(positions);
  Cache cache(job, options, positions);
  std::unique_ptr<Joined> joined = cache.load();
  const bool cached = joined != nullptr;
  if (!cached) joined = std::make_unique<Joined>(job);
  auto& [trajectories, links, global_links] = *joined;
  if (!cached) {
    prepare_trajectories(job, options, positions, results->needs_coordinates() || cache.enabled(),
                         trajectories);
    cache.store_trajectories(trajectories);
  }
  const ColumnKinds kinds{trajectories.kinds(), has_calendar_times(job)};
  if (kinds != ColumnKinds() || !for_results.positions.crs.empty())
    results.emplace(job, for_results, kinds);

  const Timing timing = choose_timing(job.comm(), options, trajectories);
  report_parameters(job, options, timing);
  const TimeSlabs slices = cut_slices(job.comm(), options.slices, trajectories);
  const Radii radii(job, options, trajectories);
  if (!cached) global_links = find_links(job, options, trajectories, radii, timing, links);

  Segments segments(job, slices.count());
  const SegmentationPlan plan{timing.delta_t_s,
                              {options.tsa, options.w, options.tau},
                              radii,
                              slices,
                              options.planar,
                              results->needs_movement(),
                              results->matches()};
  cut_trajectories(job, plan, trajectories, links, segments);
  if (!cached) cache.store_links(segments.kept, global_links);

  report_outcome(job, options,
                 {trajectories.global_points(), global_links, job.comm().sum(segments.kept_links),
                  cluster_segments(job, options, segments, *results)});
}

}  // namespace
}  // namespace cluster

Summary run_cluster(MPI_Comm communicator, const ClusterOptions& options) {
  cluster::check_options(options);
  return run_table_job(communicator, options.run, [&](Job& job) { cluster::run(job, options); });
}

}  // namespace geoshard
