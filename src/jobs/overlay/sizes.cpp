#include "jobs/overlay/sizes.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "geometry/geos.hpp"

namespace geoshard::overlay {

double size_as_piece(const Measure& measure, GeometryView shape) {
  const int dimension = dimension_of(shape);
  if (dimension == 2 || std::ssize(shape.points()) <= dimension + 1) return measure.size_of(shape);
  using Place = std::array<double, 2>;
  std::vector<std::pair<Place, Place>> edges;
  for (std::size_t part = 0; part < shape.parts().size(); ++part) {
    const std::span<const Point> path = shape.points_of(part);
    for (std::size_t i = dimension; i < path.size(); ++i) {
      const Place from = {path[i - dimension].x, path[i - dimension].y};
      const Place to = {path[i].x, path[i].y};
      edges.emplace_back(std::min(from, to), std::max(from, to));
    }
  }
  std::ranges::sort(edges);
  double size = measure.size_of(shape);
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (edges[i] != edges[i - 1]) continue;
    const auto& [from, to] = edges[i];
    size -= dimension == 0 ? 1 : measure.length_of({from[0], from[1]}, {to[0], to[1]});
  }
  return size;
}

double size_of_all_pieces(const Measure& measure, GeometryView shape) {
  if (dimension_of(shape) != 1 || shape.points().size() == 2) return size_as_piece(measure, shape);
  GeometryBuilder builder;
  return measure.size_of(merged(GeosGeometry(shape), builder));
}

}  // namespace geoshard::overlay
