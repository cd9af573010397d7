#include "geoshard/tracks.hpp"

#include <cstdint>

#include "io/write/table_job.hpp"
#include "jobs/tracks/check_options.hpp"
#include "jobs/tracks/tables.hpp"
#include "jobs/tracks/thinning.hpp"
#include "movement/tracks/track_store.hpp"

namespace geoshard {
namespace tracks {
namespace {

/// Collective.
void run(Job& job, const TracksOptions& options, TrackSource& source) {
  check_options(options);
  source.open(job);
  Tables tables(job, options, source);

  Track resampled(job);
  Track simplified(job);
  Simplifier simplifier(job, options.simplify_m.value_or(0));
  TrackStore in_order(job);
  std::uint64_t clean_fixes = 0;
  std::uint64_t resampled_fixes = 0;
  std::uint64_t fixes = 0;
  const bool has_tracks = source.read(job, "clean", [&](const Track& clean) {
    if (options.every_s) resample(clean, to_us(*options.every_s), resampled);
    const Track& even = options.every_s ? resampled : clean;
    if (options.simplify_m) simplifier.simplify(even, simplified);
    const Track& track = options.simplify_m ? simplified : even;
    in_order.add(track);
    clean_fixes += clean.size();
    resampled_fixes += even.size();
    fixes += track.size();
  });
  job.count("clean_fixes", clean_fixes);
  if (options.every_s) job.count("resampled_fixes", resampled_fixes);
  if (options.simplify_m) job.count("fixes_simplified_away", resampled_fixes - fixes);
  if (job.comm().sum(fixes) == 0 && has_tracks)
    job.warn("no run includes a multiple of --every; lower it, or raise --gap");

  // Fixes take a fraction of the bytes of their rows, so they are put in order first.
  job.phase("order");
  in_order.shuffle();

  job.phase("measure");
  in_order.drain([&tables](Track& track) { tables.add(track); });

  job.phase("write");
  tables.finish();
}

}  // namespace
}  // namespace tracks

Summary run_tracks(MPI_Comm communicator, const TracksOptions& options) {
  TrackSource source(options.movement, {});
  return run_table_job(communicator, options.run,
                       [&](Job& job) { tracks::run(job, options, source); });
}

}  // namespace geoshard
