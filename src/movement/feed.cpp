#include "movement/feed.hpp"

#include <fmt/format.h>

#include "core/require.hpp"
#include "movement/bundler.hpp"
#include "movement/combiner.hpp"
#include "movement/vehicle_groups.hpp"

namespace geoshard {
namespace {

/// Collective.
void read_pieces(Job& job, Input& input, const PositionRequest& request, const MergeRule& rule,
                 bool may_merge, VehicleGroups& groups) {
  std::uint64_t pieces = 0;
  const auto hand_on = [&](const Piece& piece) {
    groups.add(piece);
    pieces += piece.bundle.empty() ? 1 : piece.bundle.size() / sizeof(PackedFix);
  };
  Combiner combiner(rule, may_merge, !request.kept.empty(), job.working_bytes(), hand_on);
  Bundler bundler(job.pool(), job.working_bytes(), hand_on);
  read_positions(job, input, request, [&](const PositionBatch& batch) {
    if (!combiner.keeps_every_fix() || !bundler.add(batch)) combiner.add(batch);
  });
  combiner.flush();
  bundler.flush();
  job.count_technical("combined_pieces", pieces);
  job.count_technical("ranks_that_kept_every_fix", combiner.keeps_every_fix() ? 1 : 0);
}

/// To the minute or the hour where it is long.
double rounded_s(double seconds) {
  if (seconds < 120) return seconds;
  const double unit_s = seconds < 7200 ? 60 : 3600;
  return std::nearbyint(seconds / unit_s) * unit_s;
}

}  // namespace

std::optional<CleanTally> read_feed(Job& job, Input& input, const PositionRequest& request,
                                    const CleanRules& rules, bool may_merge, std::string_view phase,
                                    TrackSink& sink) {
  const MergeRule rule{rules.run, rules.spike_rule()};
  VehicleGroups groups(job, !request.kept.empty(), source_limit(job.comm(), input));
  job.phase("read");
  read_pieces(job, input, request, rule, may_merge && rules.takes_pieces, groups);

  job.phase("shuffle");
  groups.shuffle();

  job.phase(phase);
  TrackCleaner cleaner(rules, sink);
  const bool is_ordered = groups.drain(rules.takes_pieces ? std::optional(rule) : std::nullopt,
                                       [&cleaner](const Piece& piece) { cleaner.add(piece); });
  if (job.comm().any(!is_ordered)) return std::nullopt;
  return cleaner.finish();
}

FeedFit::FeedFit(const Comm& comm, CleanTally tally)
    : fixes(comm.sum(tally.kept + tally.too_fast + tally.spikes)),
      lone_fixes(comm.sum(tally.lone)) {
  comm.sum_each(tally.intervals.counts());
  interval_s = tally.intervals.median_us().value_or(0) / second_us;
}

std::optional<double> FeedFit::gap_beyond(double gap_s) const {
  if (2 * interval_s <= gap_s || 2 * interval_s > longest_s) return std::nullopt;
  return rounded_s(2 * interval_s);
}

void report_feed(Job& job, const std::string& role, const CleanRules& rules,
                 const CleanTally& tally, const FeedFit& fit) {
  job.count(name_for(role, "lone_fixes"), tally.lone);
  if (!rules.keeps_spikes) job.count(name_for(role, "spikes"), tally.spikes);
  if (rules.max_speed_m_per_s) job.count(name_for(role, "fixes_above_max_speed"), tally.too_fast);
  if (!rules.keeps_repeats) job.count(name_for(role, "repeated_times"), tally.repeats);

  const std::string interval = duration_text(rounded_s(fit.interval_s));
  if (fit.interval_s > 0) job.fact(name_for(role, "sampling_interval"), interval);
  if (fit.has_mostly_lone_fixes()) {
    const std::optional<double> gap_s = fit.gap_beyond(to_s(rules.run.gap_us));
    const std::string remedy = gap_s ? fmt::format("fixes come about every {}, so try --gap {}",
                                                   interval, duration_text(*gap_s))
                               : rules.jump_m
                                   ? "raise --gap or --jump, or check that --id names the vehicle"
                                   : "raise --gap, or check that --id names the vehicle";
    job.warn(fmt::format("{} fixes have no neighbour within the gap; {}",
                         share_text(fit.lone_fixes, fit.fixes), remedy));
  } else if (const std::uint64_t objects = job.comm().sum(tally.rarely_seen); objects > 0) {
    job.warn(
        fmt::format("the fixes of {} of the objects are all further apart than the gap, so "
                    "they make no step; raise --gap",
                    objects));
  }
  if (10 * job.comm().sum(tally.spikes) > fit.fixes) {
    job.warn("over a tenth of the fixes were dropped as spikes; check that --id names the vehicle");
  }
  if (const std::uint64_t too_fast = job.comm().sum(tally.too_fast); 4 * too_fast > fit.fixes) {
    job.warn(share_text(too_fast, fit.fixes) +
             " fixes were dropped as jumps; raise --max-speed (a bare number is m/s), or check "
             "that --id names the vehicle");
  }
}

void check_cleaning(std::optional<double> gap_s, std::optional<double> jump_m,
                    std::optional<double> max_speed_m_per_s) {
  require_between("--gap", gap_s, 0.001, longest_s, "seconds");
  require_between("--jump", jump_m, 0, farthest_m, "metres");
  require_between("--max-speed", max_speed_m_per_s, 0.001, 1e6, "metres per second");
}

std::string duration_text(double seconds) {
  if (seconds >= 7200 && std::fmod(seconds, 3600) == 0) return fmt::format("{}h", seconds / 3600);
  if (seconds >= 120 && std::fmod(seconds, 60) == 0) return fmt::format("{}min", seconds / 60);
  return fmt::format("{}s", seconds);
}

std::string share_text(std::uint64_t part, std::uint64_t whole) {
  return fmt::format("{} of {} ({:.0f}%)", part, whole, 100 * static_cast<double>(part) / whole);
}

}  // namespace geoshard
