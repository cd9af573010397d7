#pragma once

#include <cmath>
#include <numbers>

#include "geometry/globe/geodesic.hpp"

// What the measures on WGS84 are made of.

namespace geoshard::ellipsoid {

constexpr double radians_per_degree = std::numbers::pi / 180;
constexpr double eccentricity_squared = flattening * (2 - flattening);
constexpr double polar_radius_m = equatorial_radius_m * (1 - flattening);
constexpr double stretch = 1 / (1 - eccentricity_squared);  // (a / b)^2

inline double prime_vertical_radius_m(double sin_lat) {
  return equatorial_radius_m / std::sqrt(1 - (eccentricity_squared * sin_lat * sin_lat));
}

/// The metres in a degree of longitude (x) and of latitude (y) at that latitude.
inline Point degree_m(double lat) {
  const double cos_lat = std::cos(lat * radians_per_degree);
  const double inverse = 1 / (1 - (eccentricity_squared * (1 - (cos_lat * cos_lat))));
  const double across_m = equatorial_radius_m * radians_per_degree * std::sqrt(inverse);
  return {across_m * cos_lat, across_m * (1 - eccentricity_squared) * inverse};
}

inline double squared_normal(const SurfacePoint& at) {
  return (at.x * at.x) + (at.y * at.y) + (at.z * at.z * stretch * stretch);
}

/// The geodesic, to 0.1 micrometres at 50 km and to 0.1 mm at 200 km.
///
/// A short geodesic is an arc whose curvature is the ellipsoid's in the direction of the chord, so
/// its length is the chord times asin(h) / h, where h is half the chord times that curvature.
inline double short_arc_m(const SurfacePoint& from, const SurfacePoint& to, double chord_m2) {
  if (chord_m2 == 0) return 0;
  const double dz = to.z - from.z;
  const double bend = chord_m2 + ((stretch - 1) * dz * dz);
  const double h2 = bend * bend / (2 * chord_m2 * (squared_normal(from) + squared_normal(to)));
  return std::sqrt(chord_m2) * (1 + (h2 * ((1.0 / 6) + (h2 * (3.0 / 40)))));
}

struct Arrival {
  double length_m = 0;
  double azimuth = 0;  ///< In degrees, clockwise from north.
};

/// How the shortest path reaches `to`.
Arrival arrival(Point from, Point to);

}  // namespace geoshard::ellipsoid
