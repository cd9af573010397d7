#include "jobs/join/budget/dynamic_replay.hpp"

#include <fmt/format.h>

#include <tuple>

#include "core/numbers/quantity.hpp"
#include "engine/components.hpp"
#include "geoshard/error.hpp"
#include "jobs/join/budget/dynamic_order.hpp"

namespace geoshard::join {
namespace {

using PairsByComponent = GroupByKey<std::uint64_t, Verbatim<Candidate>, std::uint64_t>;

/// Collective.
void group_linked_pairs(Job& job, Buckets& verified, PairsByComponent& groups) {
  Components components(job);
  verified.drain(0, [&](Bytes chunk) {
    for (const Candidate& pair : records_in<Candidate>(chunk)) {
      components.add(2 * pair.rows[source], (2 * pair.rows[target]) + 1, bytes_of(pair));
    }
  });
  components.label([&groups](std::uint64_t component, Bytes record) {
    const auto pair = load<Candidate>(record.data());
    groups.add(component, {pair}, pair.position);
  });
  groups.shuffle(job.comm());
}

}  // namespace

void replay_dynamic_order(Job& job, Buckets& verified, FunctionRef<void(std::uint64_t)> related) {
  PairsByComponent groups(job.pool());
  group_linked_pairs(job, verified, groups);

  GroupByKey<std::tuple<double, std::uint64_t, std::uint64_t>, bool> turns(job.pool());
  std::vector<Candidate> pairs;
  groups.drain(
      [&](std::uint64_t /*component*/, const Verbatim<Candidate>& pair) {
        pairs.push_back(pair.value);
        if (pairs.size() * dynamic_bytes_per_pair <= job.working_bytes()) return;
        throw Error(
            fmt::format("--progressive dynamic orders pairs that are linked by their geometries "
                        "on one rank, and over {} of them need more than {}",
                        pairs.size() - 1, format_size(job.working_bytes())),
            "raise --memory or lower --budget; --progressive giant finds the same pairs");
      },
      [&](std::uint64_t /*component*/) {
        std::uint64_t number = 0;
        for (const Turn& turn : dynamic_order(pairs)) {
          turns.add({-turn.least_weight + 0.0, pairs[turn.lightest].position, number++},
                    pairs[turn.pair].related != 0);
        }
        pairs.clear();
      });

  turns.shuffle(job.comm());
  std::uint64_t position = job.comm().sum_before(turns.size());
  turns.drain([&](const auto& /*turn*/, bool is_related) {
    if (is_related) related(position);
    ++position;
  });
}

}  // namespace geoshard::join
