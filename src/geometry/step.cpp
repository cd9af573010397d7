#include "geometry/step.hpp"

#include "geometry/antimeridian.hpp"
#include "geometry/building.hpp"
#include "geometry/ellipsoid.hpp"
#include "geometry/geodesic.hpp"

namespace geoshard {
namespace {

using namespace ellipsoid;

/// Gauss's mid-latitude formulas, with their terms of the second order for a sphere.
struct ShortStep {
  ShortStep(Point from, Point to)
      : lon(wrapped(to.x - from.x) * radians_per_degree),
        lat((to.y - from.y) * radians_per_degree) {
    if (!is_short()) return;
    const double cos_lat = std::cos((from.y + to.y) * (radians_per_degree / 2));
    squared_sin_lat = 1 - (cos_lat * cos_lat);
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

double step_m(Point from, Point to) {
  const ShortStep step(from, to);
  return step.is_short() ? step.length_m() : distance_m(SurfacePoint(from), SurfacePoint(to));
}

Course course_of(Point from, Point to) {
  const ShortStep step(from, to);
  if (!step.is_short()) return {step_m(from, to), arrival(to, from).azimuth + 180};
  const double sin_lat = std::copysign(std::sqrt(step.squared_sin_lat), from.y + to.y);
  const double heading =
      (std::atan2(step.east_m, step.north_m) - (step.lon * sin_lat / 2)) * (1 / radians_per_degree);
  return {step.length_m(), heading + (heading < 0 ? 360 : 0)};
}

GeometryView line_through(std::span<const Point> points, GeometryBuilder& builder) {
  return cut_at_antimeridian(line_of(points, builder), LongEdges::shortest, builder);
}

}  // namespace geoshard
