#include "jobs/stays/stay_finder.hpp"

#include "movement/tracks/centre.hpp"

namespace geoshard::stays {

bool StayFinder::waits_after(const Track& track, std::size_t fix) const {
  return track.after(fix) == Break::silence &&
         track[fix + 1].time_us - track[fix].time_us <= longest_silence_us_ &&
         rule_.holds(track[fix].place, track[fix + 1].place);
}

void StayFinder::find(const Track& track, FunctionRef<void(const Stay&)> visit) {
  const auto end_stay = [&](FixRange stay) {
    if (!rule_.lasts(track[stay.first].time_us, track[stay.last].time_us)) return;
    places_.clear();
    for (const Fix& fix : track.fixes(stay)) places_.push_back(fix.place);
    visit({track.id(), track[stay.first].time_us, track[stay.last].time_us,
           centre_of_distinct(places_.all()), stay.size(), track.after(stay.last),
           track.text(stay.first)});
  };

  std::size_t start = 0;  // Of the stay that the anchor would belong to.
  for (std::size_t anchor = 0, last = 0; anchor < track.size(); anchor = ++last) {
    while (track.after(last) == Break::none &&
           rule_.holds(track[anchor].place, track[last + 1].place))
      ++last;
    const bool is_whole_run =
        track.before(anchor) != Break::none && track.after(last) != Break::none;
    if (!is_whole_run && !rule_.lasts(track[anchor].time_us, track[last].time_us)) {
      end_stay({start, anchor});
      start = last;
    }
    if (waits_after(track, last)) continue;
    end_stay({start, last});
    start = last + 1;
  }
}

}  // namespace geoshard::stays
