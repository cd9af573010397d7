#include "jobs/stays/own_places.hpp"

#include <algorithm>
#include <string>

#include "core/text.hpp"
#include "core/time/calendar.hpp"

namespace geoshard::stays {

OwnPlaces::OwnPlaces(Job& job, const StaysOptions& options, Tables& tables)
    : job_(job), tables_(tables), dbscan_(options.place_radius_m, options.min_stays), stays_(job) {
  if (const std::string& zone = options.movement.positions.timezone; !zone.empty()) {
    zone_.emplace(zone);
  } else {
    job.fact("labels", "none without --timezone, as home and work go by the local clock");
  }
}

void OwnPlaces::add(const Stay& stay) {
  stays_.push_back(stay);
  centres_.push_back(stay.centre);
}

void OwnPlaces::add_hours(const Stay& stay, Use& use) const {
  const std::int64_t last_day = floor_divide(zone_->to_local(stay.end_us), day_us);
  for (std::int64_t day = floor_divide(zone_->to_local(stay.start_us), day_us) - 1; day <= last_day;
       ++day) {
    const auto during_us = [&](std::int64_t from_hour, std::int64_t to_hour) {
      const auto instant = [&](std::int64_t hour) {
        return std::clamp(zone_->to_utc((day * day_us) + (hour * hour_us)), stay.start_us,
                          stay.end_us);
      };
      return instant(to_hour) - instant(from_hour);
    };
    use.night_us += during_us(22, 24 + 6);
    if (weekday_of(day) <= 5) use.office_us += during_us(9, 17);
  }
}

/// Writes the stays.
std::vector<OwnPlaces::Use> OwnPlaces::place_stays() {
  dbscan_.cluster(centres_);
  std::vector<std::uint32_t> leaders;
  for (std::uint32_t i = 0; i < stays_.size(); ++i) {
    if (dbscan_.leader_of(i) == i) leaders.push_back(i);
  }
  std::vector<Use> uses(leaders.size());
  for (std::size_t i = 0; i < stays_.size(); ++i) {
    const Stay& stay = stays_[i];
    std::uint32_t leader = dbscan_.leader_of(i);
    if (leader == Dbscan::none)
      dbscan_.for_each_leader_near(
          i, [&leader](std::uint32_t near) { leader = std::min(leader, near); });
    if (leader == Dbscan::none) {
      tables_.add_stay(stay);
      continue;
    }
    const std::size_t place = std::ranges::lower_bound(leaders, leader) - leaders.begin();
    tables_.add_stay(stay, place);
    Use& use = uses[place];
    if (use.centres.empty()) use.first_stay = i;
    use.centres.push_back(stay.centre);
    use.duration_us += stay.end_us - stay.start_us;
    if (zone_) add_hours(stay, use);
  }
  return uses;
}

void OwnPlaces::end_object() {
  if (stays_.empty()) return;
  require_room_for(job_, stays_.size(), excerpt(stays_[0].id));
  std::vector<Use> uses = place_stays();
  const auto most_used = [&uses](std::int64_t Use::* time_us, const Use* taken) {
    const Use* most = nullptr;
    for (const Use& use : uses) {
      if (&use != taken && use.*time_us > (most != nullptr ? most->*time_us : 0)) most = &use;
    }
    return most;
  };
  const Use* const home = most_used(&Use::night_us, nullptr);
  const Use* const work = most_used(&Use::office_us, home);
  for (std::size_t number = 0; number < uses.size(); ++number) {
    Use& use = uses[number];
    tables_.add_own_place(stays_[use.first_stay], number,
                          Place::of(use.centres, to_s(use.duration_us)),
                          &use == home   ? "home"
                          : &use == work ? "work"
                                         : "");
  }
  stays_.clear();
  centres_.clear();
}

}  // namespace geoshard::stays
