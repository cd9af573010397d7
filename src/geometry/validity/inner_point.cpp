#include "geometry/validity/inner_point.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace geoshard {
namespace {

/// Where the rings cross the level, in order.
std::vector<double> crossings_at(GeometryView polygon, double y) {
  std::vector<double> xs;
  for (std::size_t part = 0; part < polygon.parts().size(); ++part) {
    const std::span<const Point> ring = polygon.points_of(part);
    for (std::size_t i = 1; i < ring.size(); ++i) {
      const Point from = ring[i - 1];
      const Point to = ring[i];
      if ((from.y > y) == (to.y > y)) continue;
      xs.push_back(from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)));
    }
  }
  std::ranges::sort(xs);
  return xs;
}

}  // namespace

// The levels of the vertices cut the polygon into trapezoids. The point lies in the largest of some
// strips, the highest of each sixteenth. It is off the middle, where a spike may run on gridded
// data.
Point inner_point_of(GeometryView polygon) {
  std::vector<double> levels;
  for (const Point point : polygon.points()) levels.push_back(point.y);
  std::ranges::sort(levels);
  const auto height = [&](std::size_t strip) { return levels[strip] - levels[strip - 1]; };

  Point best = polygon.points()[0];
  double largest = 0;
  const std::size_t step = levels.size() / 16 + 1;
  for (std::size_t first = 1; first < levels.size(); first += step) {
    std::size_t strip = first;
    for (std::size_t i = first; i < std::min(first + step, levels.size()); ++i) {
      if (height(i) > height(strip)) strip = i;
    }
    const double y = std::lerp(levels[strip - 1], levels[strip], std::numbers::egamma);
    const std::vector<double> xs = crossings_at(polygon, y);
    for (std::size_t i = 1; i < xs.size(); i += 2) {
      const double area = (xs[i] - xs[i - 1]) * height(strip);
      if (area <= largest) continue;
      largest = area;
      best = {std::lerp(xs[i - 1], xs[i], std::numbers::log10e), y};
    }
  }
  return best;
}

}  // namespace geoshard
