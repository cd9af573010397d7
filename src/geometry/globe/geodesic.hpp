#pragma once

#include "geometry/geometry.hpp"

namespace geoshard {

// Distances on the WGS84 ellipsoid. A Point is degrees of longitude (x) and latitude (y).

constexpr double equatorial_radius_m = 6378137;
constexpr double flattening = 1 / 298.257223563;

/// The length of the shortest path, by Karney's method.
double geodesic_m(Point from, Point to);

/// The radius of the circle of that latitude.
double parallel_radius_m(double lat);

/// A place, with the earth-centred coordinates in metres that make distances from it cheap.
struct SurfacePoint {
  SurfacePoint() = default;
  explicit SurfacePoint(Point lon_lat);

  Point place;
  double x = 0;
  double y = 0;
  double z = 0;
};

/// `geodesic_m` to within a tenth of a micrometre, and many times faster below 50 km.
double distance_m(const SurfacePoint& from, const SurfacePoint& to);

inline double squared_chord_m2(const SurfacePoint& from, const SurfacePoint& to) {
  const double dx = to.x - from.x;
  const double dy = to.y - from.y;
  const double dz = to.z - from.z;
  return (dx * dx) + (dy * dy) + (dz * dz);
}

/// Whether the distance is at most `limit_m`. No path is shorter than the chord.
inline bool is_within(const SurfacePoint& from, const SurfacePoint& to, double limit_m) {
  return squared_chord_m2(from, to) <= limit_m * limit_m && distance_m(from, to) <= limit_m;
}

}  // namespace geoshard
