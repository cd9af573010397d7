#include "jobs/join/budget/budget.hpp"

#include <fmt/format.h>

#include "core/numbers/quantity.hpp"
#include "engine/shuffle.hpp"
#include "geoshard/error.hpp"
#include "jobs/join/budget/dynamic_replay.hpp"
#include "jobs/join/budget/schedule.hpp"

namespace geoshard::join {

Budget::Budget(Job& job, const Settings& settings, const Sides& sides)
    : job_(job),
      settings_(settings),
      rows_{sides[source].global_rows, sides[target].global_rows},
      weigher_(job, settings, sides) {}

/// Collective. This rank's chosen candidates, in a bucket per batch.
std::unique_ptr<Buckets> Budget::choose(Share& share) {
  const Comm& comm = job_.comm();
  std::uint64_t candidates = 0;
  std::uint64_t chosen_here = 0;
  std::size_t batches = 0;
  const auto weigh_all = [&](CandidateVisitor visit) {
    share.for_each_batch(Share::Pass::not_last, [&](Batch& batch) {
      ++batches;
      share.find_candidates(batch, [&](Pair pair) {
        ++candidates;
        visit(weigher_.weigh(batch, pair));
      });
    });
  };
  Buckets outgoing(job_.pool(), comm.size());
  schedule(job_, settings_, rows_, weigh_all, [&](const Candidate& candidate) {
    ++chosen_here;
    outgoing.push(candidate.rank, candidate);
  });
  global_candidates_ = comm.sum(candidates);
  global_chosen_ = comm.sum(chosen_here);

  auto chosen = std::make_unique<Buckets>(job_.pool(), batches);
  shuffle(comm, outgoing, [&](Bytes chunk) {
    for (const Candidate& candidate : records_in<Candidate>(chunk)) {
      chosen->push(candidate.batch, candidate);
    }
  });
  return chosen;
}

void Budget::verify_likeliest(Share& share, Verifier& verifier, Results& results) {
  const std::unique_ptr<Buckets> chosen = choose(share);
  Buckets verified(job_.pool(), 1);
  std::vector<Candidate> waiting;
  std::vector<Pair> pairs;
  share.for_each_batch(Share::Pass::last, [&](Batch& batch) {
    const auto verify_waiting = [&] {
      verifier.verify(batch, pairs, [&](std::size_t position, const Link& link) {
        waiting[position].related = true;
        results.add_match(batch, pairs[position], link);
      });
      for (const Candidate& candidate : waiting) verified.push(0, candidate);
      waiting.clear();
      pairs.clear();
    };
    const std::size_t capacity = verifier.capacity(batch) * sizeof(Pair) / sizeof(Candidate);
    chosen->drain(batch.number, [&](Bytes chunk) {
      for (const Candidate& candidate : records_in<Candidate>(chunk)) {
        if (waiting.size() == capacity) verify_waiting();
        waiting.push_back(candidate);
        pairs.push_back(candidate.pair);
      }
    });
    verify_waiting();
    results.end_batch(batch);
  });
  report(score(verified));
}

/// Collective.
Budget::Score Budget::score(Buckets& verified) const {
  Score own;
  const auto add_related = [&](std::uint64_t position) {
    ++own.related;
    own.area += global_chosen_ - position;
  };
  if (settings_.progressive == "dynamic") {
    replay_dynamic_order(job_, verified, add_related);
  } else {
    verified.drain(0, [&](Bytes chunk) {
      for (const Candidate& candidate : records_in<Candidate>(chunk)) {
        if (candidate.related) add_related(candidate.position);
      }
    });
  }
  return {job_.comm().sum(own.related), job_.comm().sum(own.area)};
}

void Budget::report(const Score& score) const {
  const auto state = [&](const char* name, double part, double whole) {
    if (whole > 0) job_.fact(name, fmt::format("{:.6f}", part / whole));
  };
  state("precision", score.related, global_chosen_);
  std::optional<std::uint64_t> qualifying = settings_.qualifying_pairs;
  if (!qualifying && global_chosen_ == global_candidates_) qualifying = score.related;
  if (!qualifying) return;
  if (*qualifying < score.related) {
    job_.warn(
        fmt::format("{} pairs are related, more than --qualifying-pairs says", score.related));
  }
  state("recall", score.related, *qualifying);
  state("pgr", score.area, static_cast<double>(*qualifying) * global_chosen_);
}

}  // namespace geoshard::join
