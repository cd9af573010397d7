#include "geoshard/trips.hpp"

#include "core/require.hpp"
#include "engine/job.hpp"
#include "io/write/table_job.hpp"
#include "jobs/trips/check_options.hpp"
#include "jobs/trips/findings.hpp"
#include "jobs/trips/results.hpp"
#include "jobs/trips/rule_choice.hpp"
#include "jobs/trips/saved_trips.hpp"
#include "jobs/trips/trip_cutter.hpp"
#include "jobs/trips/trip_records.hpp"

namespace geoshard {
namespace trips {
namespace {

CutRules cut_rules_of(const TripsOptions& options) {
  CutRules rules{.min_reach_m = options.min_reach_m, .paths = options.paths};
  if (options.roam_m)
    rules.stops = {*options.roam_m, to_us(options.stop_s.value_or(options.gap_s))};
  return rules;
}

CleanRules clean_rules_of(const TripsOptions& options) {
  CleanRules rules{.run = {.gap_us = to_us(options.gap_s)},
                   .jump_m = options.jump_m,
                   .max_speed_m_per_s = options.max_speed_m_per_s,
                   .keeps_spikes = keeps_spikes(options.positions),
                   .takes_pieces = !cut_rules_of(options).measures() && !options.jump_m &&
                                   !options.max_speed_m_per_s};
  if (options.split_days) rules.run.day_zone.emplace(options.positions.timezone);
  return rules;
}

/// What the attempts at a job have learnt of its input.
struct Plan {
  RuleChoice rule;
  bool may_merge_fixes = true;
  std::optional<Input> input;
};

/// Collective. Runs the job again with another plan if the input does not suit this one.
void cut_positions(Job& job, Plan& plan, const CarriedColumns& carried, Results& results) {
  const TripsOptions& options = plan.rule.options();
  const CleanRules rules = clean_rules_of(options);
  TripCutter cutter(cut_rules_of(options), [&results](const Trip& trip) { results.add(trip); });
  const std::optional<CleanTally> clean = read_feed(job, *plan.input, {.kept = carried.all()},
                                                    rules, plan.may_merge_fixes, "cut", cutter);
  if (!clean) {
    plan.may_merge_fixes = false;
    throw RunAgain();
  }
  const FeedFit fit(job.comm(), *clean);
  if (plan.rule.revise(job.comm(), fit, results.tally())) throw RunAgain();
  plan.rule.report(job);
  mention_trip_column(job, *plan.input);
  report_fixes(job, options, *clean, results.tally());
  report_feed(job, "input", rules, *clean, fit);
}

/// Collective.
void run(Job& job, Plan& plan) {
  const TripsOptions& options = plan.rule.options();
  check_options(options);

  job.phase("read");
  if (!plan.input) {
    const bool may_run_again =
        !options.from_trips && (plan.rule.is_open() || clean_rules_of(options).takes_pieces);
    plan.input.emplace(job, options.positions, "input",
                       InputNeeds{.every_column = may_keep_all(options.keep),
                                  .second_reading = may_run_again,
                                  .any_ranks = true});
  }
  Input& input = *plan.input;
  std::optional<TripRecords> records;
  if (options.from_trips && (!holds_saved_trips(input.schema()) || !options.columns.empty()))
    records.emplace(job, options, input);
  require(
      !options.from_trips || records || (options.positions.crs.empty() && options.zone_id.empty()),
      "a saved trips table is in degrees, so --from-trips takes neither --crs nor --zone-id with "
      "it");
  const PrintedCells printed;
  const bool printed_cells = options.from_trips && keeps_printed_cells(options, input);
  CarriedColumns carried;
  Results results(job, options, input, carried,
                  records         ? records->places()
                  : printed_cells ? &printed
                                  : nullptr);

  if (records) {
    records->read(carried, results);
  } else if (options.from_trips) {
    read_saved_trips(job, input, printed_cells, carried, results);
  } else {
    cut_positions(job, plan, carried, results);
  }
  report_trips(job, options, results.tally());
  results.finish();
}

}  // namespace
}  // namespace trips

Summary run_trips(MPI_Comm communicator, const TripsOptions& options) {
  trips::Plan plan{trips::RuleChoice(options)};
  return run_table_job(communicator, options.run, [&plan](Job& job) { trips::run(job, plan); });
}

}  // namespace geoshard
