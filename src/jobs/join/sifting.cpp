#include "jobs/join/sifting.hpp"

#include <optional>

#include "io/write/table_sample.hpp"
#include "jobs/join/coverage.hpp"
#include "pairs/placement.hpp"

namespace geoshard::join {
namespace {

/// A map draws every target, and conditions count the rows that lack their values.
bool needs_all_targets(Job& job, const Settings& settings) {
  return settings.budget || settings.listed == target || !settings.pairing.same.empty() ||
         settings.request.compares_times() || is_sampled(job);
}

/// Flags that name a method keep their say.
bool only_counts(const Job& job, const Settings& settings) {
  return settings.listed == source && !settings.request.does_more_than_count() &&
         settings.verify == "kernel" && settings.request.algorithm == "auto" &&
         leaves_placement_open(job);
}

}  // namespace

std::pair<Sides, SiftedPoints> read_and_sift(Job& job, const Settings& settings,
                                             const OpenSides& inputs) {
  std::uint64_t target_bytes = 0;
  for (const InputFile& file : inputs.tables[target].input->files()) target_bytes += file.size;

  std::optional<PointCounter> counter;
  std::optional<Coverage> coverage;
  const auto make_sieve = [&](const SideRows& sources) -> PointSieve {
    if (needs_all_targets(job, settings)) return {};
    if (only_counts(job, settings) && PointCounter::pays(job, sources, target_bytes)) {
      counter.emplace(job, settings.wanted, sources, target_bytes);
      return [&counter](Point point) { return counter->take(point); };
    }
    coverage.emplace(job.comm(), sources);
    return [&coverage](Point point) { return coverage->rules_out(point); };
  };
  Sides sides = read_sides(job, settings.request, inputs, make_sieve);
  SiftedPoints sifted =
      counter ? counter->finish() : SiftedPoints{.unmatched = sides[target].local_sifted_rows};
  return {std::move(sides), std::move(sifted)};
}

}  // namespace geoshard::join
