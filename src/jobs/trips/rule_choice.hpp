#pragma once

#include "geoshard/trips.hpp"
#include "jobs/trips/results.hpp"
#include "movement/feed.hpp"

namespace geoshard::trips {

/// Where the user names no rule, finds one by cutting: first with a gap of 15 minutes, then with a
/// longer one if most fixes are lone, then with stops too if most trips end where they began.
class RuleChoice {
 public:
  explicit RuleChoice(const TripsOptions& options);

  /// The user's, with the rule to cut by.
  const TripsOptions& options() const { return options_; }

  /// Whether `revise` may ever change the rule.
  bool is_open() const { return is_open_; }

  /// Collective. Whether the cut by `options` asks for another rule, which then takes its place.
  bool revise(const Comm& comm, const FeedFit& fit, const TripTally& tally);

  /// Gives the flags that repeat the rule.
  void report(Job& job) const;

 private:
  TripsOptions options_;
  bool is_open_;
  bool has_raised_gap_ = false;
};

}  // namespace geoshard::trips
