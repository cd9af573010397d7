#include "geometry/measure.hpp"

#include <array>
#include <cmath>

#include "geometry/globe/crs.hpp"
#include "geometry/globe/ellipsoid.hpp"
#include "geometry/members.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

/// The mean of `value(t)` for t from 0 to 1, by Gauss's rules, to about 1 in 10^12. `degrees` is
/// how far the edge runs meanwhile.
template <class Value>
double mean_along(double degrees, const Value& value) {
  if (degrees < 0.01) return (value(0.21132486540518713) + value(0.7886751345948129)) / 2;
  constexpr std::array offsets = {0.16999052179242813, 0.4305681557970263};
  constexpr std::array weights = {0.32607257743127305, 0.17392742256872692};
  const int steps = static_cast<int>(degrees / 2) + 1;
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      sum += weights[i] *
             (value((step + 0.5 - offsets[i]) / steps) + value((step + 0.5 + offsets[i]) / steps));
    }
  }
  return sum / steps;
}

double square_degree_m2(double lat) {
  using namespace ellipsoid;
  constexpr double at_equator = polar_radius_m * radians_per_degree;
  const double cos_lat = std::cos(lat * radians_per_degree);
  const double divisor = 1 - (eccentricity_squared * (1 - (cos_lat * cos_lat)));
  return at_equator * at_equator * cos_lat / (divisor * divisor);
}

/// Sums the strips between each edge and the first point's meridian, so small rings lose no digits.
double area_of_ring(std::span<const Point> ring, bool on_ground) {
  double area = 0;
  for (std::size_t i = 1; i < ring.size(); ++i) {
    const Point from = ring[i - 1];
    const double x = from.x - ring[0].x;
    const double dx = ring[i].x - from.x;
    const double dy = ring[i].y - from.y;
    const auto width_m = [&](double t) {
      return (x + (t * dx)) * square_degree_m2(from.y + (t * dy));
    };
    area += dy * (on_ground ? mean_along(std::abs(dy), width_m) : x + (dx / 2));
  }
  return std::abs(area);
}

/// `places` are the images of a point, and of those a metre east and a metre north of it.
bool keeps_scale(const std::array<Point, 3>& places, double unit_m) {
  const Point east = {(places[1].x - places[0].x) * unit_m, (places[1].y - places[0].y) * unit_m};
  const Point north = {(places[2].x - places[0].x) * unit_m, (places[2].y - places[0].y) * unit_m};
  const double one = std::hypot(east.x + north.y, east.y - north.x) / 2;
  const double other = std::hypot(east.x - north.y, east.y + north.x) / 2;
  const double longest = one + other;
  const double shortest = std::abs(one - other);
  return longest <= 1.01 && shortest >= 0.99 && std::abs((longest * shortest) - 1) <= 0.01;
}

}  // namespace

double Measure::length_of(Point from, Point to) const {
  const double dx = to.x - from.x;
  const double dy = to.y - from.y;
  if (!on_ground) return scale * std::sqrt((dx * dx) + (dy * dy));
  return mean_along(std::max(std::abs(dx), std::abs(dy)), [&](double t) {
    const Point degree = ellipsoid::degree_m(from.y + (t * dy));
    return std::sqrt((degree.x * dx * degree.x * dx) + (degree.y * dy * degree.y * dy));
  });
}

double Measure::size_of(GeometryView shape) const {
  double size = 0;
  for (std::size_t part = 0; part < shape.parts().size(); ++part) {
    const Part::Kind kind = shape.parts()[part].kind;
    const std::span<const Point> points = shape.points_of(part);
    if (kind == Part::Kind::point) {
      ++size;
    } else if (kind == Part::Kind::line) {
      for (std::size_t i = 1; i < points.size(); ++i) size += length_of(points[i - 1], points[i]);
    } else {
      const double area = area_of_ring(points, on_ground) * scale * scale;
      size += kind == Part::Kind::shell ? area : -area;
    }
  }
  return size;
}

int dimension_of(GeometryView shape) {
  int highest = -1;
  for (const Part& part : shape.parts()) {
    highest = std::max(highest, dimension_of(part.kind));
    if (shape.type() != GeometryType::collection) break;
  }
  return highest;
}

GeometryView members_of_dimension(GeometryView shape, int dimension, GeometryBuilder& builder) {
  const auto type = static_cast<GeometryType>(dimension + 1);
  std::size_t count = 0;
  for_each_member(shape, [&](const Member& member) {
    if (member.type != type) return;
    add_parts(builder, shape, member.begin, member.end);
    ++count;
  });
  return builder.finish(count > 1 ? multi_of(type) : type);
}

bool is_true_to_scale(const std::string& crs, const Box& extent, const std::string& extent_crs) {
  if (extent.empty()) return true;
  std::unique_ptr<Reprojection> projection;
  try {
    projection = Reprojection::between(wgs84, crs, true);
  } catch (const Error&) {
    return true;
  }
  const auto to_degrees = Reprojection::between(extent_crs, wgs84, true);
  const double unit_m = metres_per_unit(crs);
  constexpr int steps = 8;
  for (int column = 0; column <= steps; ++column) {
    for (int row = 0; row <= steps; ++row) {
      Point at = {extent.min_x + (extent.width() * column / steps),
                  extent.min_y + (extent.height() * row / steps)};
      if (to_degrees) to_degrees->apply({&at, 1});
      if (std::isinf(at.x)) return false;
      at.y = std::clamp(at.y, -89.99, 89.99);  // A pole has no east.
      const Point degree = ellipsoid::degree_m(at.y);
      std::array places = {at, Point{at.x + (1 / degree.x), at.y},
                           Point{at.x, at.y + (1 / degree.y)}};
      projection->apply(places);
      if (!keeps_scale(places, unit_m)) return false;
    }
  }
  return true;
}

}  // namespace geoshard
