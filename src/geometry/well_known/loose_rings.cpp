#include "geometry/well_known/loose_rings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "geometry/globe/antimeridian.hpp"
#include "geometry/indexes/box_tree.hpp"
#include "geometry/ring.hpp"
#include "geometry/well_known/wkb.hpp"

namespace geoshard {
namespace {

struct Ring {
  std::span<const Point> points;
  Box box;
  double area = 0;
};

/// Per ring, the shell whose hole it is, or its own number.
using Shells = std::vector<std::size_t>;

/// Above 0 if the point is inside the ring, below if outside, and 0 on it.
int side_of(const Ring& ring, Point point) {
  bool inside = false;
  for (std::size_t i = 0; i < ring.points.size(); ++i) {
    const Point a = i == 0 ? ring.points.back() : ring.points[i - 1];  // It may be open.
    const Point b = ring.points[i];
    if (point.y < std::min(a.y, b.y) || point.y > std::max(a.y, b.y)) continue;
    const double turn = ((b.x - a.x) * (point.y - a.y)) - ((point.x - a.x) * (b.y - a.y));
    if (turn == 0 && std::min(a.x, b.x) <= point.x && point.x <= std::max(a.x, b.x)) return 0;
    if ((a.y > point.y) != (b.y > point.y) && (turn > 0) == (b.y > a.y)) inside = !inside;
  }
  return inside ? 1 : -1;
}

bool encloses(const Ring& shell, const Ring& hole) {
  if (!box_covers(shell.box, hole.box)) return false;
  for (const Point& point : hole.points) {
    if (const int side = side_of(shell, point); side != 0) return side > 0;
  }
  return true;
}

std::vector<Ring> measured(const LooseRings& loose) {
  std::vector<Ring> rings;
  for (const auto& points : loose)
    rings.push_back({points, box_around(points), signed_area(points)});
  return rings;
}

std::vector<std::size_t> smallest_first(std::span<const Ring> rings) {
  std::vector<std::size_t> order(rings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [rings](std::size_t i) { return std::abs(rings[i].area); });
  return order;
}

Shells by_direction(std::span<const Ring> rings) {
  std::vector<std::size_t> clockwise = smallest_first(rings);
  std::erase_if(clockwise, [rings](std::size_t i) { return rings[i].area > 0; });
  Shells shells(rings.size());
  for (std::size_t i = 0; i < rings.size(); ++i) {
    const auto is_around = [&](std::size_t shell) { return encloses(rings[shell], rings[i]); };
    const auto around =
        rings[i].area > 0 ? std::ranges::find_if(clockwise, is_around) : clockwise.end();
    shells[i] = around == clockwise.end() ? i : *around;
  }
  return shells;
}

Shells by_nesting(std::span<const Ring> rings) {
  const std::vector<std::size_t> order = smallest_first(rings);
  Shells shells(rings.size());
  for (auto ring = order.end(); ring != order.begin();) {
    const auto larger = ring--;
    const auto around = std::find_if(larger, order.end(), [&](std::size_t other) {
      return encloses(rings[other], rings[*ring]);
    });
    shells[*ring] = around != order.end() && shells[*around] == *around ? *around : *ring;
  }
  return shells;
}

std::size_t count_holes(const Shells& shells) {
  std::size_t holes = 0;
  for (std::size_t i = 0; i < shells.size(); ++i) holes += shells[i] == i ? 0 : 1;
  return holes;
}

bool jumps(const std::vector<Point>& ring) {
  const auto is_jump = [](Point a, Point b) {
    return std::abs(a.x - b.x) > 180 && std::abs(a.x - b.x) < 360;
  };
  return std::ranges::adjacent_find(ring, is_jump) != ring.end() &&
         can_be_degrees(box_around(ring));
}

/// Programs differ on which way round a ring that jumps runs, so only nesting counts. Empty if no
/// ring jumps.
Shells across_antimeridian(const LooseRings& rings) {
  if (rings.size() == 1 || std::ranges::none_of(rings, jumps)) return {};
  LooseRings turned = rings;
  for (auto& ring : turned) {
    for (Point& point : ring) point.x += point.x < 0 ? 360 : 0;
  }
  return std::ranges::any_of(turned, jumps) ? Shells() : by_nesting(measured(turned));
}

void append_polygons(std::string& wkb, const LooseRings& rings, const Shells& shells) {
  const auto put_start = [&wkb](GeometryType type, std::size_t members) {
    wkb += '\1';
    put(wkb, static_cast<std::uint32_t>(type));
    put(wkb, static_cast<std::uint32_t>(members));
  };
  const auto put_ring = [&](std::size_t ring) {
    put(wkb, static_cast<std::uint32_t>(rings[ring].size()));
    wkb += bytes_of_all<Point>(rings[ring]);
  };
  std::vector<std::vector<std::size_t>> holes(rings.size());
  for (std::size_t i = 0; i < rings.size(); ++i) {
    if (shells[i] != i) holes[shells[i]].push_back(i);
  }
  const std::size_t polygons = rings.size() - count_holes(shells);
  if (polygons != 1) put_start(GeometryType::multi_polygon, polygons);
  for (std::size_t i = 0; i < rings.size(); ++i) {
    if (shells[i] != i) continue;
    put_start(GeometryType::polygon, 1 + holes[i].size());
    put_ring(i);
    std::ranges::for_each(holes[i], put_ring);
  }
}

}  // namespace

void append_esri_polygon(std::string& wkb, const LooseRings& rings) {
  const std::vector<Ring> measures = measured(rings);
  const Shells flat = by_direction(measures);
  const bool is_well_drawn = std::cmp_equal(
      count_holes(flat),
      std::ranges::count_if(measures, [](const Ring& ring) { return ring.area > 0; }));
  const Shells round = is_well_drawn ? Shells() : across_antimeridian(rings);
  append_polygons(wkb, rings, count_holes(round) > count_holes(flat) ? round : flat);
}

void restore_holes_across_antimeridian(std::string& wkb) {
  GeometryBuilder builder;
  const GeometryView polygon = read_wkb(wkb, builder);
  LooseRings rings;
  for (std::size_t part = 0; part < polygon.parts().size(); ++part) {
    rings.emplace_back(polygon.points_of(part).begin(), polygon.points_of(part).end());
  }
  const Shells shells = across_antimeridian(rings);
  if (std::cmp_less_equal(count_holes(shells),
                          std::ranges::count(polygon.parts(), Part::Kind::hole, &Part::kind))) {
    return;
  }
  wkb.clear();
  append_polygons(wkb, rings, shells);
}

}  // namespace geoshard
