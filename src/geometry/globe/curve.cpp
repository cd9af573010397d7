#include "geometry/globe/curve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "geometry/globe/antimeridian.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

constexpr double radians_per_degree = std::numbers::pi / 180;
constexpr double finest_tolerance_m = 0.01;

/// An edge this short in both systems bends by less than the finest tolerance.
constexpr double straight_length_m = 400;

/// A longer edge may bend both ways, and so pass through the middle of its chord.
constexpr double one_bend_length_m = 20'000;

constexpr std::size_t most_points_per_edge = 100'000;

double length_of(Point offset) { return std::sqrt((offset.x * offset.x) + (offset.y * offset.y)); }
bool is_pole(Point point) { return std::abs(point.y) >= 90 - 1e-12; }

double eastwards(Point from, Point to) {
  const double dx = to.x - from.x;
  return std::abs(dx) <= 180 ? dx : std::remainder(dx, 360);
}

struct Node {
  Point own;
  Point image;
};

class Tracer {
 public:
  Tracer(const Curve& curve, std::vector<Point>& points) : curve_(curve), points_(points) {}

  Node node_at(Point own) const { return {own, curve_.image(own)}; }

  /// Adds the points between the ends.
  void add_inner_points(Node from, Node to) {
    const bool backwards = std::tie(to.own.x, to.own.y) < std::tie(from.own.x, from.own.y);
    if (backwards) std::swap(from, to);
    first_ = points_.size();
    tolerance_m_ = std::max(finest_tolerance_m, curve_.precision * image_length_m(from, to));
    divide(from, to, 0);
    if (backwards) std::reverse(points_.begin() + first_, points_.end());
  }

 private:
  // These two take a degree of longitude to be as long as on the equator.
  double own_length_m(const Node& a, const Node& b) const {
    return length_of({b.own.x - a.own.x, b.own.y - a.own.y}) * curve_.own_units.metres;
  }

  double image_length_m(const Node& a, const Node& b) const {
    const Units& units = curve_.image_units;
    const double dx = units.degrees ? eastwards(a.image, b.image) : b.image.x - a.image.x;
    return length_of({dx, b.image.y - a.image.y}) * units.metres;
  }

  Node middle_of(const Node& a, const Node& b) const {
    return node_at(curve_.middle(a.own, b.own));
  }

  void divide(Node a, Node b, int depth) {
    if (curve_.image_units.degrees && is_pole(a.image) != is_pole(b.image)) {
      is_pole(a.image) ? a.image.x = b.image.x : b.image.x = a.image.x;
    }
    const double length_m = std::max(own_length_m(a, b), image_length_m(a, b));
    if (length_m < straight_length_m) return;
    constexpr int deepest = 40;
    if (depth == deepest || points_.size() - first_ > most_points_per_edge) {
      const bool is_torn =
          length_of(ground_offset_m(a.image, b.image, curve_.image_units)) > straight_length_m;
      if (depth == deepest && !is_torn) return;
      throw Error(fmt::format("an edge is torn apart near ({:g} {:g})", a.own.x, a.own.y));
    }
    const Node middle = middle_of(a, b);
    const auto is_near = [&](const Node& node) {
      return is_near_chord(node.image, a.image, b.image);
    };
    if (is_near(middle) && (length_m < one_bend_length_m ||
                            (is_near(middle_of(a, middle)) && is_near(middle_of(middle, b))))) {
      return;
    }
    divide(a, middle, depth + 1);
    points_.push_back(middle.image);
    divide(middle, b, depth + 1);
  }

  /// Near one end is not enough, since that is where the middle of a torn edge lies.
  bool is_near_chord(Point point, Point a, Point b) const {
    if (curve_.image_units.degrees &&
        std::abs(eastwards(a, point)) + std::abs(eastwards(point, b)) > 90) {
      return false;
    }
    const Point back = ground_offset_m(point, a, curve_.image_units);
    const Point ahead = ground_offset_m(point, b, curve_.image_units);
    const Point chord{ahead.x - back.x, ahead.y - back.y};
    const double square = (chord.x * chord.x) + (chord.y * chord.y);
    const double along = square == 0 ? 0 : -((back.x * chord.x) + (back.y * chord.y)) / square;
    const double share = std::clamp(along, 0.1, 0.9);
    return length_of({back.x + (share * chord.x), back.y + (share * chord.y)}) <= tolerance_m_;
  }

  const Curve& curve_;
  std::vector<Point>& points_;
  std::size_t first_ = 0;
  double tolerance_m_ = 0;
};

/// A vertex at a pole has any longitude, so it gets those of the meridians that lead to it.
std::vector<Point> with_poles_widened(std::vector<Point> path) {
  if (path.size() < 2 || std::ranges::none_of(path, is_pole)) return path;
  const bool is_closed = path.size() > 2 && path.front() == path.back();
  const std::size_t count = path.size() - (is_closed ? 1 : 0);
  std::vector<Point> widened;
  for (std::size_t i = 0; i < count; ++i) {
    const Point before = path[i > 0 ? i - 1 : is_closed ? count - 1 : 1];
    const Point after = path[i + 1 < path.size() ? i + 1 : i - 1];
    const Point point = path[i];
    const bool arrives = is_pole(point) && !is_pole(before);
    const bool leaves = is_pole(point) && !is_pole(after);
    if (arrives) widened.push_back({before.x, point.y});
    if (!arrives || !leaves) widened.push_back(point);
    if (leaves) widened.push_back({after.x, point.y});
  }
  if (is_closed) widened.push_back(widened.front());
  return widened;
}

}  // namespace

Point ground_offset_m(Point from, Point to, const Units& units) {
  const double dx =
      units.degrees ? eastwards(from, to) * std::cos(from.y * radians_per_degree) : to.x - from.x;
  return {dx * units.metres, (to.y - from.y) * units.metres};
}

std::vector<Point> trace(std::span<const Point> path, const Curve& curve) {
  std::vector<Point> points;
  points.reserve(path.size());
  Tracer tracer(curve, points);
  Node previous;
  for (const Point point : path) {
    const Node node = tracer.node_at(point);
    if (!points.empty()) tracer.add_inner_points(previous, node);
    points.push_back(node.image);
    previous = node;
  }
  return curve.image_units.degrees ? with_poles_widened(std::move(points)) : points;
}

Point middle_on_sphere(Point a, Point b) {
  // Counting longitudes from halfway between the two keeps a meridian exact.
  const double half = eastwards(a, b) / 2;
  const double radius_a = std::cos(a.y * radians_per_degree);
  const double radius_b = std::cos(b.y * radians_per_degree);
  const Point level{(radius_a + radius_b) * std::cos(half * radians_per_degree),
                    (radius_b - radius_a) * std::sin(half * radians_per_degree)};
  const double height = std::sin(a.y * radians_per_degree) + std::sin(b.y * radians_per_degree);
  return {longitude_on_map(a.x + half + (std::atan2(level.y, level.x) / radians_per_degree)),
          std::atan2(height, length_of(level)) / radians_per_degree};
}

GeometryView along_great_circles(GeometryView geometry, GeometryBuilder& builder) {
  const auto middle = [](Point a, Point b) { return middle_on_sphere(a, b); };
  const auto itself = [](Point point) { return point; };
  builder.clear();
  for (std::size_t part = 0; part < geometry.parts().size(); ++part) {
    for (const Point point : trace(geometry.points_of(part), {middle, itself})) builder.add(point);
    builder.end_part(geometry.parts()[part].kind);
  }
  return cut_at_antimeridian(builder.finish(geometry.type()), LongEdges::shortest, builder);
}

}  // namespace geoshard
