#include "geoshard/join.hpp"

#include "io/write/table_job.hpp"
#include "jobs/join/budget/budget.hpp"
#include "jobs/join/results.hpp"
#include "jobs/join/sifting.hpp"
#include "pairs/doubts.hpp"
#include "pairs/share.hpp"
#include "pairs/systems.hpp"

namespace geoshard {
namespace join {
namespace {

void verify_all(Share& share, Verifier& verifier, Results& results) {
  std::vector<Pair> candidates;
  share.for_each_batch(Share::Pass::last, [&](Batch& batch) {
    const auto verify_candidates = [&] {
      verifier.verify(batch, candidates, [&](std::size_t position, const Link& link) {
        results.add_match(batch, candidates[position], link);
      });
      candidates.clear();
    };
    candidates.reserve(verifier.capacity(batch));
    share.find_candidates(batch, [&](Pair pair) {
      if (candidates.size() == candidates.capacity()) verify_candidates();
      candidates.push_back(pair);
    });
    verify_candidates();
    results.end_batch(batch);
  });
}

std::string why_no_pairs(const Settings& settings, const Sides& sides) {
  if (settings.budget) return "no verified pair is related; raise --budget";
  if (settings.request.compares_times() || !settings.pairing.same.empty()) {
    return "no geometries meet whose rows agree in --same and --during";
  }
  if (settings.wanted != every_relation) {
    return "no pair has that --relation, which is read from source to target";
  }
  return "no geometries meet (" + extents_of(sides) + "); check --lon, --lat and --crs";
}

void run(Job& job, const Settings& settings) {
  const Request& request = settings.request;

  job.phase("read");
  OpenSides inputs = open_sides(job, request);
  const Conditions conditions(request, inputs);
  Output output(job, settings, inputs);
  auto [sides, sifted] = read_and_sift(job, settings, inputs);
  output.adapt_to(sides);

  job.phase("partition");
  job.fact("algorithm", request.algorithm);
  Placement placement(job, request, sides);
  std::optional<Budget> budget;
  if (settings.budget) budget.emplace(job, settings, sides);

  job.phase("shuffle");
  Share share(job, request, conditions, placement, sides);

  job.phase("local");
  Verifier verifier(job, settings, sides[source].in_degrees);
  Results results(job, settings, output, std::move(sifted));
  if (budget) {
    budget->verify_likeliest(share, verifier, results);
  } else {
    verify_all(share, verifier, results);
  }
  verifier.finish();

  job.phase("write");
  warn_of_doubts(job, sides, results.finish(), why_no_pairs(settings, sides));
}

}  // namespace
}  // namespace join

Summary run_join(MPI_Comm communicator, const JoinOptions& options) {
  const join::Settings settings(options);
  return run_table_job(communicator, settings.run, [&](Job& job) { join::run(job, settings); });
}

}  // namespace geoshard
