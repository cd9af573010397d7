#include "jobs/visits/visit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

namespace geoshard::visits {

bool VisitJoiner::joins(const Track& track, const Visit& visit, const Visit& next) const {
  const Along& leave = visit.leave;
  if (next.zone.data() != visit.zone.data() || next.zone.size() != visit.zone.size()) return false;
  if (next.enter <= leave) return true;
  if (next.enter.fix == leave.fix && leave.share > 0) {
    // Two polygons of a zone may round a crossing of their common border differently.
    const Point from = track[leave.fix].place;
    const Point to = track[leave.fix + 1].place;
    if ((next.enter.share - leave.share) *
            (std::abs(wrapped(to.x - from.x)) + std::abs(to.y - from.y)) <
        1e-12)
      return true;
  }
  return merge_us_ > 0 && track.time_at(next.enter) - track.time_at(leave) < merge_us_;
}

std::span<const Visit> VisitJoiner::join(const Track& track, std::span<Visit> stretches) {
  std::ranges::sort(stretches, {}, [](const Visit& one) {
    return std::tuple(std::bit_cast<std::uintptr_t>(one.zone.data()), one.zone.size(), one.enter);
  });
  std::size_t count = 0;
  for (std::size_t next = 0; next < stretches.size();) {
    Visit visit = stretches[next++];
    for (; next < stretches.size() && joins(track, visit, stretches[next]); ++next)
      visit.leave = std::max(visit.leave, stretches[next].leave);
    visit.enter_us = track.time_at(visit.enter);
    visit.leave_us = track.time_at(visit.leave);
    if (visit.leave_us - visit.enter_us < least_us_) {
      ++too_short_;
    } else {
      stretches[count++] = visit;
    }
  }
  const std::span visits = stretches.first(count);
  std::ranges::sort(visits, {},
                    [](const Visit& one) { return std::tie(one.enter_us, one.zone, one.enter); });
  return visits;
}

}  // namespace geoshard::visits
