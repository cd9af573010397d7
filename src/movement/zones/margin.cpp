#include "movement/zones/margin.hpp"

#include <utility>

#include "geometry/globe/ellipsoid.hpp"
#include "geometry/globe/step.hpp"
#include "geometry/globe/widening.hpp"

namespace geoshard {
namespace {

/// The share of the line from `a` to `b` that is nearest to the place, by the scale there.
double nearest_share(Point place, Point a, Point b) {
  return shortest_share({a.x - place.x, a.y - place.y}, {b.x - place.x, b.y - place.y},
                        ellipsoid::degree_m(place.y));
}

Point at_share(Point a, Point b, double share) {
  return share == 1 ? b : Point{a.x + ((b.x - a.x) * share), a.y + ((b.y - a.y) * share)};
}

double distance_to_edge_m(Point place, Point c, Point d) {
  return step_m(place, at_share(c, d, nearest_share(place, c, d)));
}

}  // namespace

Box with_margin(const Box& box, double margin_m) {
  return margin_m == 0 ? box : widened_on_ground(box, margin_m + distance_error_m);
}

std::optional<Shares> near_edge(Point a, Point b, Point c, Point d, double margin_m) {
  const auto distance_m_at = [&](double share) {
    return distance_to_edge_m(at_share(a, b, share), c, d);
  };
  Approach approach{.start_m = distance_m_at(0), .end_m = distance_m_at(1)};
  approach.closest_share = approach.end_m < approach.start_m ? 1 : 0;
  approach.closest_m = std::min(approach.start_m, approach.end_m);
  if (std::max(approach.start_m, approach.end_m) <= margin_m) return Shares{0, 1};

  // Two segments are closest at an end of one, unless they cross.
  const double crossing = (((c.x - a.x) * (d.y - c.y)) - ((c.y - a.y) * (d.x - c.x))) /
                          (((b.x - a.x) * (d.y - c.y)) - ((b.y - a.y) * (d.x - c.x)));
  for (const double share : {nearest_share(c, a, b), nearest_share(d, a, b), crossing}) {
    if (!(share > 0 && share < 1)) continue;
    if (const double distance_m = distance_m_at(share); distance_m < approach.closest_m) {
      approach.closest_share = share;
      approach.closest_m = distance_m;
    }
  }
  return approach.within(margin_m, distance_m_at);
}

std::optional<std::size_t> nearest_zone(const ZoneIndex& zones, Point place, double margin_m) {
  const Box reach = with_margin(box_of(place), margin_m);
  std::pair nearest{margin_m + distance_error_m, SIZE_MAX};
  for_each_turn(reach, [&](double turn) {
    const Point there{place.x + turn, place.y};
    zones.search(turned(reach, turn), [&](std::size_t zone, Shape& shape) {
      if (area_covers(shape, there)) nearest = std::min(nearest, {0, zone});
      search_edges(shape, turned(reach, turn), [&](Point c, Point d) {
        nearest = std::min(nearest, {distance_to_edge_m(there, c, d), zone});
        return false;
      });
    });
  });
  return nearest.second == SIZE_MAX ? std::nullopt : std::optional(nearest.second);
}

}  // namespace geoshard
