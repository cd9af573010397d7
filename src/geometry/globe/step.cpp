#include "geometry/globe/step.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include "geometry/building.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/ellipsoid.hpp"
#include "geometry/globe/geodesic.hpp"

namespace geoshard {
namespace {

using namespace ellipsoid;

// The next two are Taylor series about the nearest entry of a table. They are several times faster
// than the library's, and as good as a length or a heading needs.

const auto circle = [] {
  std::array<Point, 91> by_degree;
  for (std::size_t i = 0; i < by_degree.size(); ++i)
    by_degree[i] = {std::cos(i * radians_per_degree), std::sin(i * radians_per_degree)};
  return by_degree;
}();

double cosine_of_latitude(double degrees) {
  const auto nearest = static_cast<std::size_t>(static_cast<int>((std::abs(degrees) * 2) + 1) / 2);
  const double rest = (std::abs(degrees) - static_cast<int>(nearest)) * radians_per_degree;
  const double square = rest * rest;
  const Point known = circle[std::min(nearest, circle.size() - 1)];
  return (known.x * (1 - (square * (0.5 - (square * (1.0 / 24)))))) -
         (known.y * rest * (1 - (square * ((1.0 / 6) - (square * (1.0 / 120))))));
}

constexpr int tangent_steps = 32;
const auto arc_tangents = [] {
  std::array<double, tangent_steps + 1> all;
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i] = std::atan(static_cast<double>(i) / tangent_steps);
  return all;
}();

/// Clockwise from north, in radians from -pi to pi.
double azimuth_of(double east, double north) {
  const double lesser = std::min(std::abs(east), std::abs(north));
  const double greater = std::max(std::abs(east), std::abs(north));
  if (greater == 0) return 0;
  const double tangent = lesser / greater;
  const int nearest = static_cast<int>((tangent * (2 * tangent_steps)) + 1) / 2;
  const double known = nearest * (1.0 / tangent_steps);
  const double rest = (tangent - known) / (1 + (tangent * known));
  const double angle =
      arc_tangents[nearest] + (rest * (1 - (rest * rest * ((1.0 / 3) - (rest * rest * 0.2)))));
  // Signs put it into its octant without a branch.
  constexpr double eighth = std::numbers::pi / 4;
  const double from_axis = eighth + std::copysign(eighth - angle, std::abs(east) - std::abs(north));
  return std::copysign((2 * eighth) - std::copysign((2 * eighth) - from_axis, north), east);
}

/// Gauss's mid-latitude formulas, with their terms of the second order for a sphere.
struct ShortStep {
  ShortStep(Point from, Point to)
      : lon(wrapped(to.x - from.x) * radians_per_degree),
        lat((to.y - from.y) * radians_per_degree) {
    if (!is_short()) return;
    const double cos_lat = cosine_of_latitude((from.y + to.y) / 2);
    squared_sin_lat = std::abs(1 - (cos_lat * cos_lat));
    const double inverse = 1 / (1 - (eccentricity_squared * squared_sin_lat));
    const double across_m = equatorial_radius_m * std::sqrt(inverse);
    east_m = across_m * cos_lat * lon *
             (1 + (((lat * lat) - (lon * lon * squared_sin_lat)) * (1.0 / 24)));
    north_m = across_m * (1 - eccentricity_squared) * inverse * lat *
              (1 - (lon * lon * (2 + squared_sin_lat) * (1.0 / 24)));
  }

  bool is_short() const { return (lon * lon) + (lat * lat) < 1e-6; }
  double length_m() const { return std::sqrt((east_m * east_m) + (north_m * north_m)); }

  double lon;  // Differences, in radians.
  double lat;
  double squared_sin_lat = 0;
  double east_m = 0;
  double north_m = 0;
};

}  // namespace

[[gnu::flatten]] double step_m(Point from, Point to) {
  const ShortStep step(from, to);
  return step.is_short() ? step.length_m() : distance_m(SurfacePoint(from), SurfacePoint(to));
}

[[gnu::flatten]] Course course_of(Point from, Point to) {
  const ShortStep step(from, to);
  if (!step.is_short()) return {step_m(from, to), arrival(to, from).azimuth + 180};
  const double sin_lat = std::copysign(std::sqrt(step.squared_sin_lat), from.y + to.y);
  const double heading =
      (azimuth_of(step.east_m, step.north_m) - (step.lon * sin_lat / 2)) * (1 / radians_per_degree);
  return {step.length_m(), heading + (heading < 0 ? 360 : 0)};
}

GeometryView line_through(std::span<const Point> points, GeometryBuilder& builder) {
  return cut_at_antimeridian(line_of(points, builder), LongEdges::shortest, builder);
}

}  // namespace geoshard
