#include "geometry/globe/geodesic.hpp"

#include <GeographicLib/Geodesic.hpp>
#include <cmath>

#include "geometry/globe/ellipsoid.hpp"

namespace geoshard {

using namespace ellipsoid;

Arrival ellipsoid::arrival(Point from, Point to) {
  Arrival result;
  double departure = 0;
  GeographicLib::Geodesic::WGS84().Inverse(from.y, from.x, to.y, to.x, result.length_m, departure,
                                           result.azimuth);
  return result;
}

double geodesic_m(Point from, Point to) {
  double length_m = 0;
  GeographicLib::Geodesic::WGS84().Inverse(from.y, from.x, to.y, to.x, length_m);
  return length_m;
}

double parallel_radius_m(double lat) {
  const double angle = lat * radians_per_degree;
  return prime_vertical_radius_m(std::sin(angle)) * std::cos(angle);
}

SurfacePoint::SurfacePoint(Point lon_lat) : place(lon_lat) {
  const double lon = place.x * radians_per_degree;
  const double lat = place.y * radians_per_degree;
  const double sin_lat = std::sin(lat);
  const double radius_m = prime_vertical_radius_m(sin_lat);
  const double from_axis_m = radius_m * std::cos(lat);
  x = from_axis_m * std::cos(lon);
  y = from_axis_m * std::sin(lon);
  z = radius_m * (1 - eccentricity_squared) * sin_lat;
}

double distance_m(const SurfacePoint& from, const SurfacePoint& to) {
  constexpr double longest_arc_chord_m = 50'000;
  const double chord_m2 = squared_chord_m2(from, to);
  if (chord_m2 > longest_arc_chord_m * longest_arc_chord_m) return geodesic_m(from.place, to.place);
  return short_arc_m(from, to, chord_m2);
}

}  // namespace geoshard
