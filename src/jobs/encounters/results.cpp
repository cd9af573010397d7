#include "jobs/encounters/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "geometry/globe/crs.hpp"
#include "io/read/columns/columns.hpp"

namespace geoshard::encounters {
namespace {

/// Of two inputs, each gives those of the columns that it has.
CarriedColumns::Selection keep(Job& job, const EncountersOptions& options, TrackSource& source,
                               const TrackSource& other) {
  std::vector<std::string> names = options.movement.keep;
  std::erase_if(names, [&](const std::string& name) {
    return name != "all" && !find_column(source.input().schema(), name, "--keep") &&
           find_column(other.input().schema(), name, "--keep");
  });
  return source.carried().keep(job, source.input(), names, options.output);
}

}  // namespace

Results::Results(Job& job, const EncountersOptions& options, TrackSource& first,
                 TrackSource& second)
    : job_(job),
      options_(options),
      kept_{Kept{&first.carried(), keep(job, options, first, second)},
            Kept{&second.carried(), keep(job, options, second, first)}},
      table_(job, options.output, layout()),
      meetings_(job.pool()) {
  if (!options.outside.paths.empty())
    outside_.emplace(
        read_zones(job, options.outside, {.role = "outside", .margin_m = options.zone_margin_m}));
}

TableLayout Results::layout() const {
  using enum ValueType;
  std::vector<Column> columns{{"first_id", text},
                              {"second_id", text},
                              estimated_time("start_time"),
                              estimated_time("end_time"),
                              {"duration_s", real},
                              estimated_time("closest_time"),
                              {"closest_m", real, 3},
                              {"lon", real, 7},
                              {"lat", real, 7},
                              {"first_speed_km_h", real, 3},
                              {"second_speed_km_h", real, 3}};
  kept_[0].carried->add_to(columns, kept_[0].selection, "first_");
  kept_[1].carried->add_to(columns, kept_[1].selection, "second_");
  columns.push_back({"geometry", geometry});
  return {"encounters", columns, wgs84};
}

void Results::finish(bool has_tracks) {
  job_.phase("join");
  job_.count_technical("meetings", meetings_.size());
  meetings_.shuffle(job_.comm());
  const std::int64_t merge_us = std::max<std::int64_t>(to_us(options_.merge_s), 1);
  std::optional<Meeting> open;
  std::array<std::string, 2> texts;
  meetings_.drain(
      [&](const Pair& pair, const Meeting& next) {
        if (open && next.start.time_us - open->end.time_us < merge_us) {
          if (next.end.time_us > open->end.time_us) open->end = next.end;
          open->closest = std::min(open->closest, next.closest);
          return;
        }
        if (open) write(pair, *open);
        open = next;
        open->texts = {texts[0] = next.texts[0], texts[1] = next.texts[1]};
      },
      [&](const Pair& pair) { write(pair, *std::exchange(open, std::nullopt)); });
  report(has_tracks);
  job_.phase("write");
  table_.finish();
}

/// The count that it is dropped under, or null if it is kept.
std::uint64_t* Results::reason_to_drop(const Meeting& encounter, const Speeds& speeds_m_per_s) {
  if (encounter.end.time_us - encounter.start.time_us < to_us(options_.min_duration_s))
    return &too_short_;
  if (options_.min_speed_m_per_s || options_.below_speed_m_per_s) {
    const auto suits = [this](double speed) {
      return speed >= options_.min_speed_m_per_s.value_or(0) &&
             speed < options_.below_speed_m_per_s.value_or(HUGE_VAL);
    };
    if (!speeds_m_per_s || !std::ranges::all_of(*speeds_m_per_s, suits)) return &at_other_speeds_;
  }
  return outside_ && outside_->find(encounter.closest.midpoint) ? &in_zones_ : nullptr;
}

void Results::write(const Pair& pair, const Meeting& encounter) {
  const auto& [start, end, closest, texts] = encounter;
  const double duration_s = to_s(end.time_us - start.time_us);
  Speeds speeds_m_per_s;
  if (duration_s > 0)
    speeds_m_per_s = {(end.travelled_m[0] - start.travelled_m[0]) / duration_s,
                      (end.travelled_m[1] - start.travelled_m[1]) / duration_s};
  if (std::uint64_t* const dropped = reason_to_drop(encounter, speeds_m_per_s)) {
    ++*dropped;
    return;
  }
  ++written_;
  table_.append({pair.first, pair.second, start.time_us, end.time_us, duration_s, closest.time_us,
                 static_cast<double>(closest.distance_um) / 1e6, closest.midpoint.x,
                 closest.midpoint.y});
  for (std::size_t side = 0; side < 2; ++side)
    table_.append({speeds_m_per_s ? (*speeds_m_per_s)[side] * 3.6 : Value()});
  for (std::size_t side = 0; side < 2; ++side)
    kept_[side].carried->append_values(table_.row(), texts[side], kept_[side].selection);
  table_.end_row(key_.clear().text(pair.first).text(pair.second).integer(start.time_us),
                 closest.midpoint);
}

/// Collective.
void Results::report(bool has_tracks) {
  job_.count("encounters", written_);
  if (options_.min_duration_s > 0) job_.count("encounters_below_min_duration", too_short_);
  if (options_.min_speed_m_per_s || options_.below_speed_m_per_s)
    job_.count("encounters_at_other_speeds", at_other_speeds_);
  if (outside_) job_.count("encounters_inside_zones", in_zones_);
  const bool has_dropped = job_.comm().any(too_short_ + at_other_speeds_ + in_zones_ > 0);
  if (job_.comm().sum(written_) > 0 || !has_tracks) return;
  job_.warn(has_dropped
                ? "no encounter is left; the summary counts those that each flag has dropped"
                : fmt::format(
                      "no two objects{} come within {} m of each other at one time; raise --within",
                      options_.same.empty() ? "" : " that agree in --same", options_.within_m));
}

}  // namespace geoshard::encounters
