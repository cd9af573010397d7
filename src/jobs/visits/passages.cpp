#include "jobs/visits/passages.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/numbers/exact_sum.hpp"
#include "geometry/globe/crs.hpp"

namespace geoshard::visits {

Passages::Passages(Job& job, const VisitsOptions& options, TrackSource& source)
    : job_(job),
      paths_(options.paths),
      carried_(source.carried()),
      kept_(source.keep_for(job, options.legs)),
      by_route_(job.pool()) {
  using enum ValueType;
  if (!options.legs.empty()) {
    std::vector<Column> columns{{"id", text},
                                {"origin_zone", text},
                                {"destination_zone", text},
                                estimated_time("leave_time"),
                                estimated_time("enter_time"),
                                {"duration_s", real},
                                {"length_m", real, 3}};
    carried_.add_to(columns, kept_);
    columns.push_back({"geometry", paths_ ? written_geometry : geometry});
    legs_.emplace(job, options.legs, TableLayout{"legs", columns, wgs84});
  }
  if (options.flows.empty()) return;
  flows_.emplace(job, options.flows,
                 TableLayout{"flows",
                             {{"origin_zone", text},
                              {"destination_zone", text},
                              {"legs", integer},
                              {"mean_duration_s", real, 3},
                              {"median_duration_s", real, 3},
                              {"geometry", geometry}},
                             wgs84});
}

/// Where visits overlap, a passage starts from the one that ends last.
void Passages::add(const Track& track, std::span<const Visit> visits) {
  const Visit* origin = nullptr;
  for (const Visit& visit : visits) {
    if (origin != nullptr && visit.enter_us >= origin->leave_us) {
      add_leg(track, *origin, visit);
      origin = &visit;
    } else if (origin == nullptr || visit.leave_us > origin->leave_us) {
      origin = &visit;
    }
  }
}

void Passages::add_leg(const Track& track, const Visit& origin, const Visit& destination) {
  const Along from = origin.leave;
  const Along to = std::max(from, destination.enter);
  const std::int64_t leave_us = track.time_at(from);
  const Leg leg{track.time_at(to) - leave_us, track.place_at(from), track.place_at(to)};
  ++count_;
  if (flows_) by_route_.add({origin.zone, destination.zone}, leg, leg.duration_us);
  if (!legs_) return;
  legs_->append({track.id(), origin.zone, destination.zone, leave_us, track.time_at(to),
                 to_s(leg.duration_us), track.travelled_m(to) - track.travelled_m(from)});
  carried_.append_values(legs_->row(), track.text(from.fix), kept_);
  legs_->end_row(key_.clear().text(track.id()).natural(count_), [&](GeometryBuilder& builder) {
    return paths_ ? track.path(from, to, builder)
                  : line_through(std::array{leg.from, leg.to}, builder);
  });
}

/// A flow is drawn between the ends of its median leg.
void Passages::write_flows() {
  by_route_.shuffle(job_.comm());
  ScratchArray<Leg> legs(job_);
  ExactSum sum_us;
  by_route_.drain(
      [&](const auto& /*route*/, const Leg& leg) {
        legs.push_back(leg);
        sum_us.add_integer(leg.duration_us);
      },
      [&](const auto& route) {
        const Leg& median = legs[(legs.size() - 1) / 2];
        flows_->append(
            {route.first, route.second, count_value(legs.size()),
             std::exchange(sum_us, {}).value() / second_us / static_cast<double>(legs.size()),
             to_s(median.duration_us + legs[legs.size() / 2].duration_us) / 2});
        flows_->end_row(key_.clear().text(route.first).text(route.second),
                        [&median](GeometryBuilder& builder) {
                          return line_through(std::array{median.from, median.to}, builder);
                        });
        legs.clear();
      });
  flows_->finish();
}

void Passages::finish() {
  job_.count("legs", count_);
  if (legs_) legs_->finish();
  if (flows_) write_flows();
}

}  // namespace geoshard::visits
