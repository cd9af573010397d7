#include "jobs/tracks/home_range.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/globe/antimeridian.hpp"
#include "geometry/members.hpp"
#include "geometry/orientation.hpp"
#include "geometry/shape.hpp"
#include "movement/tracks/centre.hpp"

namespace geoshard::tracks {

void HomeRange::measure(const Track& track) {
  Centre mean;
  for (const Fix& fix : track.fixes()) mean.add(fix.place);
  const Point centre = mean.place();

  double squares_m2 = 0;
  by_distance_.clear();
  for (std::size_t fix = 0; fix < track.size(); ++fix) {
    const double distance_m = step_m(centre, track[fix].place);
    squares_m2 += distance_m * distance_m;
    by_distance_.push_back({distance_m, fix});
  }
  const auto count = static_cast<double>(track.size());
  gyration_m_ = std::sqrt(squares_m2 / count);

  const auto nearest = static_cast<std::size_t>(std::ceil(count * percent_ / 100));
  std::ranges::nth_element(by_distance_.all(),
                           by_distance_.all().begin() + static_cast<std::ptrdiff_t>(nearest));
  places_.clear();
  for (const Distant& near : by_distance_.all().first(nearest)) {
    // On the centre's side of the antimeridian.
    const Point place = track[near.fix].place;
    const double east = place.x - centre.x;
    places_.push_back(
        {std::abs(east) > 180 ? place.x - std::copysign(360, east) : place.x, place.y});
  }
  find_hull();
  shape_.reset();
  if (hull_.size() < 4) return;
  add_part(builder_, hull_.all(), Part::Kind::shell);
  shape_ =
      cut_at_antimeridian(builder_.finish(GeometryType::polygon), LongEdges::straight, builder_);
}

/// Andrew's monotone chain: the lower side, then the upper. The ring is closed.
void HomeRange::find_hull() {
  std::ranges::sort(places_.all(), precedes);
  hull_.clear();
  const auto add = [this](Point place, std::size_t kept) {
    while (hull_.size() > kept && orientation(hull_[hull_.size() - 2], hull_.back(), place) <= 0)
      hull_.resize(hull_.size() - 1);
    hull_.push_back(place);
  };
  for (const Point place : places_) add(place, 1);
  const std::size_t lower = hull_.size();
  for (std::size_t i = places_.size() - 1; i-- > 0;) add(places_[i], lower);
}

}  // namespace geoshard::tracks
