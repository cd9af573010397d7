#include "jobs/visits/results.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "geometry/globe/crs.hpp"

namespace geoshard::visits {
namespace {

/// An object that jumps was as unknown in between as a silent one.
std::string_view cause_of(Break cause) {
  return cause == Break::none ? "crossing" : name_of(cause == Break::jump ? Break::silence : cause);
}

std::uint64_t first_fix_of(const Visit& visit) {
  return visit.enter.fix + (visit.enter.share > 0 ? 1 : 0);
}

}  // namespace

Results::Results(Job& job, const VisitsOptions& options, TrackSource& source, SpreadLayer& zones)
    : job_(job),
      options_(options),
      joiner_(to_us(options.merge_s), to_us(options.min_duration_s)),
      carried_(source.carried()),
      kept_(source.keep_for(job, options.output)) {
  if (!options.output.empty()) {
    using enum ValueType;
    std::vector<Column> columns{{"id", text},
                                {"zone", text},
                                estimated_time("enter_time"),
                                estimated_time("leave_time"),
                                {"duration_s", real},
                                {"length_m", real, 3},
                                {"fixes", integer},
                                {"entered_by", label},
                                {"left_by", label}};
    carried_.add_to(columns, kept_);
    columns.push_back({"geometry", geometry});
    table_.emplace(job, options.output, TableLayout{"visits", columns, wgs84});
  }
  if (!options.legs.empty() || !options.flows.empty()) passages_.emplace(job, options, source);
  if (!options.totals.empty()) totals_.emplace(job, options, zones);
}

void Results::add(Track& track, std::span<Visit> stretches) {
  fixes_ += track.size();
  const std::span<const Visit> visits = joiner_.join(track, stretches);
  if (visits.empty()) return;
  track.measure();
  std::uint64_t counted = 0;  // A fix in several zones counts once.
  for (const Visit& visit : visits) {
    ++visits_;
    if (table_) write(track, visit);
    if (visit.leave.fix < counted) continue;
    fixes_in_visits_ += visit.leave.fix + 1 - std::max(counted, first_fix_of(visit));
    counted = visit.leave.fix + 1;
  }
  if (passages_) passages_->add(track, visits);
  if (totals_) totals_->add(track, visits);
}

void Results::write(const Track& track, const Visit& visit) {
  const auto& [zone, enter, leave, enter_us, leave_us] = visit;
  table_->append({track.id(), zone, enter_us, leave_us, to_s(leave_us - enter_us),
                  track.travelled_m(leave) - track.travelled_m(enter),
                  count_value(leave.fix + 1 - first_fix_of(visit)),
                  cause_of(enter.share > 0 ? Break::none : track.before(enter.fix)),
                  cause_of(leave.share > 0 ? Break::none : track.after(leave.fix))});
  carried_.append_values(table_->row(), track.text(enter.fix), kept_);
  table_->end_row(key_.clear().text(track.id()).natural(visits_), [&](GeometryBuilder& builder) {
    return track.path(visit.enter, visit.leave, builder);
  });
}

void Results::finish(bool has_tracks) {
  job_.count("fixes_in_visits", fixes_in_visits_);
  job_.count("fixes_outside_visits", fixes_ - fixes_in_visits_);
  job_.count("visits", visits_);
  if (options_.min_duration_s > 0) job_.count("visits_below_min_duration", joiner_.too_short());
  const bool has_dropped = job_.comm().any(joiner_.too_short() > 0);
  if (job_.comm().sum(visits_) == 0 && has_tracks) {
    job_.warn(has_dropped ? "no visit is left; lower --min-duration"
                          : "no object enters a zone; check --zones and their coordinate system, "
                            "or widen them with --zone-margin");
  }
  job_.phase("write");
  if (table_) table_->finish();
  if (passages_) passages_->finish();
  if (totals_) totals_->finish();
}

}  // namespace geoshard::visits
