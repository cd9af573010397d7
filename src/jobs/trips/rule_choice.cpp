#include "jobs/trips/rule_choice.hpp"

#include <fmt/format.h>

#include <optional>
#include <string>

namespace geoshard::trips {

RuleChoice::RuleChoice(const TripsOptions& options)
    : options_(options),
      is_open_(!options.fixed_gap && options.gap_s == TripsOptions().gap_s && !options.roam_m &&
               !options.from_trips && options.positions.layout != "esri") {}

bool RuleChoice::revise(const Comm& comm, const FeedFit& fit, const TripTally& tally) {
  if (!is_open_ || options_.roam_m) return false;
  const std::optional<double> gap_s = fit.gap_beyond(options_.gap_s);
  if (gap_s && fit.has_mostly_lone_fixes() && !has_raised_gap_) {
    options_.gap_s = *gap_s;
    has_raised_gap_ = true;
    return true;
  }
  // With `--min-reach`, the user has said which round trips count.
  if (options_.min_reach_m || comm.sum(2 * tally.round_trips) <= comm.sum(tally.trips))
    return false;
  options_.roam_m = round_trip_m;
  return true;
}

void RuleChoice::report(Job& job) const {
  std::string flags = "--gap " + duration_text(options_.gap_s);
  if (options_.roam_m) flags += fmt::format(" --roam {}m", *options_.roam_m);
  if (options_.roam_m && (!is_open_ || options_.stop_s))
    flags += " --stop " + duration_text(options_.stop_s.value_or(options_.gap_s));
  job.fact(is_open_ ? "chosen_rule" : "rule", flags);
}

}  // namespace geoshard::trips
