#include "geoshard/stays.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <optional>

#include "io/write/table_job.hpp"
#include "jobs/stays/check_options.hpp"
#include "jobs/stays/own_places.hpp"
#include "jobs/stays/shared_places.hpp"
#include "movement/feed.hpp"

namespace geoshard {
namespace stays {
namespace {

/// Collective.
void run(Job& job, const StaysOptions& options, TrackSource& source) {
  check_options(options);
  source.open(job);
  Tables tables(job, options, source);
  std::optional<OwnPlaces> own_places;
  std::optional<SharedPlaces> shared_places;
  if (options.shared_places) {
    shared_places.emplace(job, options, tables);
  } else if (!options.places.empty()) {
    own_places.emplace(job, options, tables);
  }

  const StopRule rule{options.roam_m.value_or(100), to_us(options.stop_s)};
  StayFinder finder(job, rule, to_us(options.longest_silence_s));
  std::uint64_t stays = 0;
  std::uint64_t fixes = 0;
  std::uint64_t fixes_in_stays = 0;
  const auto find_stays = [&](const Track& track) {
    fixes += track.size();
    finder.find(track, [&](const Stay& stay) {
      ++stays;
      fixes_in_stays += stay.fixes;
      own_places      ? own_places->add(stay)
      : shared_places ? shared_places->add(stay)
                      : tables.add_stay(stay);
    });
    if (own_places) own_places->end_object();
  };
  const bool has_tracks =
      source.read(job, "stays", find_stays,
                  fmt::format(" --roam {}m --stop {}", rule.roam_m, duration_text(options.stop_s)));
  job.count("fixes_in_stays", fixes_in_stays);
  job.count("fixes_outside_stays", fixes - fixes_in_stays);
  job.count("stays", stays);
  if (job.comm().sum(stays) == 0 && has_tracks)
    job.warn("no object stays within --roam for longer than --stop");

  if (shared_places) shared_places->finish();
  job.phase("write");
  tables.finish();
}

}  // namespace
}  // namespace stays

Summary run_stays(MPI_Comm communicator, const StaysOptions& options) {
  TrackSource source(options.movement, {.may_choose_gap = !options.roam_m, .keeps_repeats = true});
  return run_table_job(communicator, options.run,
                       [&](Job& job) { stays::run(job, options, source); });
}

}  // namespace geoshard
