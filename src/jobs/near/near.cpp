#include "geoshard/near.hpp"

#include "io/write/table_job.hpp"
#include "jobs/near/batch_search.hpp"
#include "jobs/near/reach.hpp"
#include "jobs/near/room.hpp"
#include "pairs/doubts.hpp"
#include "pairs/measuring.hpp"

namespace geoshard {
namespace near {
namespace {

void run(Job& job, const Settings& settings) {
  const Request& request = settings.request;

  job.phase("read");
  OpenSides inputs = open_sides(job, request);
  const bool in_metres = measures_in_metres(request, inputs, settings.measure);
  const Conditions conditions(request, inputs);
  const Radius radius(settings, inputs, in_metres);
  Results results(job, settings, inputs, in_metres);
  Sides sides = read_sides(job, request, inputs);
  const Measure measure = settle_measure(job, request, inputs, settings.measure, sides);
  radius.check(job, sides[source]);
  require_room(job, settings, radius, measure, sides);
  results.adapt_to(sides);

  job.phase("partition");
  Finder finder(job, settings, conditions, radius, measure, sides[source].in_degrees);
  // Where every rank has all targets, no source needs to know how far they are.
  const bool has_few_targets = may_broadcast(job, sides, target);
  if (!has_few_targets) widen_sources(job, settings, measure, finder, sides);
  Placement placement(job, request, sides, has_few_targets ? std::optional(target) : std::nullopt);

  job.phase("shuffle");
  Share share(job, request, conditions, placement, sides);

  job.phase("local");
  search_share(job, share, finder, results);

  job.phase("write");
  warn_of_doubts(job, sides, results.finish(),
                 "no source has a target; check --within, --same and --during", false);
}

}  // namespace
}  // namespace near

Summary run_near(MPI_Comm communicator, const NearOptions& options) {
  const near::Settings settings(options);
  return run_table_job(communicator, settings.run, [&](Job& job) { near::run(job, settings); });
}

}  // namespace geoshard
