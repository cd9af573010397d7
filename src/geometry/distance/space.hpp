#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "geometry/globe/ellipsoid.hpp"

// Distances are searched for among chords, which boxes in three dimensions bound. These know
// neither an antimeridian nor a pole. The plane is the case of no height.

namespace geoshard::distance {

/// A place, and where it lies in space.
using Site = SurfacePoint;

struct Bounds {
  std::array<double, 3> least = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::array<double, 3> greatest = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  static Bounds of(const Site& at) { return {{at.x, at.y, at.z}, {at.x, at.y, at.z}}; }

  void expand(const Bounds& other) {
    for (int axis = 0; axis < 3; ++axis) {
      least[axis] = std::min(least[axis], other.least[axis]);
      greatest[axis] = std::max(greatest[axis], other.greatest[axis]);
    }
  }

  void widen(double margin) {
    for (double& end : least) end -= margin;
    for (double& end : greatest) end += margin;
  }
};

/// Of the shortest chord between them.
inline double squared_gap(const Bounds& a, const Bounds& b) {
  const auto along = [&](int axis) {
    const double gap = std::max(a.least[axis] - b.greatest[axis], b.least[axis] - a.greatest[axis]);
    const double twice = gap + std::abs(gap);  // Or 0, without a branch.
    return twice * twice;
  };
  return (along(0) + along(1) + along(2)) / 4;
}

/// Of the longest.
inline double squared_span(const Bounds& a, const Bounds& b) {
  const auto along = [&](int axis) {
    const double span =
        std::max(a.greatest[axis] - b.least[axis], b.greatest[axis] - a.least[axis]);
    return span * span;
  };
  return along(0) + along(1) + along(2);
}

/// The plane, in the unit of the coordinates, or WGS84, in degrees and metres.
struct Space {
  /// Up to here a geodesic follows from its chord.
  static constexpr double short_chord_m = 200'000;

  bool on_ground = false;

  Site site_of(Point place) const {
    if (on_ground) return Site(place);
    Site site;
    site.place = place;
    site.x = place.x;
    site.y = place.y;
    return site;
  }

  /// Around all places of the box.
  Bounds bounds_of(const Box& box) const;

  /// The most that an edge strays from its chord.
  double sag_of(Point from, Point to) const {
    const double angle =
        (std::abs(to.x - from.x) + std::abs(to.y - from.y)) * ellipsoid::radians_per_degree;
    return on_ground ? 1.02 * equatorial_radius_m * angle * angle / 8 : 0;
  }

  double distance(const Site& from, const Site& to) const {
    const double chord2 = squared_chord_m2(from, to);
    if (!on_ground) return std::sqrt(chord2);
    return chord2 <= short_chord_m * short_chord_m ? ellipsoid::short_arc_m(from, to, chord2)
                                                   : geodesic_m(from.place, to.place);
  }

  // The next two leave room for the error of a computed distance. Both rest on the ellipsoid's
  // lying between the spheres of its two radii.

  /// No two places within that distance have a chord whose square is greater.
  double squared_reach(double distance) const {
    double chord = on_ground ? distance + error_m : distance * (1 + 1e-12);
    if (on_ground && distance > long_m) {
      const double half_angle = std::min(chord / (2 * ellipsoid::polar_radius_m), half_pi);
      chord = std::min(chord, (2 * equatorial_radius_m * std::sin(half_angle)) + error_m);
    }
    return chord * chord;
  }

  /// No two places within that chord are further apart.
  double longest_distance(double chord) const {
    if (!on_ground) return chord * (1 + 1e-12);
    const double ratio = chord / ellipsoid::polar_radius_m;
    return error_m + (chord < long_m
                          ? chord * (1 + (ratio * ratio / 23))
                          : 2 * equatorial_radius_m * std::asin(std::min(ratio / 2, 1.0)));
  }

 private:
  static constexpr double error_m = 1e-3;
  static constexpr double long_m = 1.5e6;
  static constexpr double half_pi = std::numbers::pi / 2;
};

}  // namespace geoshard::distance
