#include "geometry/relate/mixture.hpp"

#include <algorithm>

#include "geometry/members.hpp"

namespace geoshard {
namespace {

void merge_equal_stops(std::vector<Mixture::Stop>& stops) {
  std::ranges::sort(stops, precedes, &Mixture::Stop::at);
  std::size_t kept = 0;
  for (const Mixture::Stop stop : stops) {
    if (kept > 0 && stops[kept - 1].at == stop.at) {
      stops[kept - 1].is_boundary ^= stop.is_boundary;
    } else {
      stops[kept++] = stop;
    }
  }
  stops.resize(kept);
}

}  // namespace

Mixture::Mixture(Shape& whole) : view(whole.view()), polygon_of_part(view.parts().size()) {
  std::vector<Member> areas;
  std::vector<Point> starts;
  for_each_member(view, [&](const Member& member) {
    const std::span<const Point> points = view.points_of(member.begin);
    if (member.type == GeometryType::polygon) {
      areas.push_back(member);
      starts.push_back(points[0]);
    } else if (has_length(points)) {
      stops.insert(stops.end(), {{points.front(), true}, {points.back(), true}});
      path_box.expand(box_around(points));
    } else {
      stops.push_back({points[0], false});
    }
  });
  merge_equal_stops(stops);
  for (const Stop& stop : stops) {
    if (stop.is_boundary) boundary_box.expand(stop.at.x, stop.at.y);
  }

  std::uint32_t leaf = 0;
  for (const std::uint32_t i : spatial_order(starts)) {
    Box box;
    for (std::size_t ring = areas[i].begin; ring < areas[i].end; ++ring) {
      box.expand(box_around(view.points_of(ring)));
      polygon_of_part[ring] = leaf;
    }
    polygons.add_leaf(box);
    area_box.expand(box);
    ++leaf;
  }
  polygons.finish();
  path_box.expand(area_box);
  if (!path_box.empty()) segments = &whole.segments();
}

int Mixture::dimension() const {
  if (!area_box.empty()) return 2;
  if (!path_box.empty()) return 1;
  return stops.empty() ? -1 : 0;
}

int Mixture::boundary_dimension() const {
  if (!area_box.empty()) return 1;
  return boundary_box.empty() ? -1 : 0;
}

std::size_t Mixture::memory_bytes() const {
  return stops.capacity() * sizeof(Stop) + polygons.memory_bytes() +
         polygon_of_part.capacity() * sizeof(std::uint32_t);
}

}  // namespace geoshard
