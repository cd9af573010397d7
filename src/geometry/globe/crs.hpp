#pragma once

#include <memory>
#include <span>
#include <string>

#include "geometry/geometry.hpp"
#include "geometry/globe/curve.hpp"

namespace geoshard {

// A coordinate system is any text that PROJ takes: EPSG:2263, WKT, PROJJSON. Empty means unknown.
// Coordinates always have longitude or easting first, whatever the system's own axis order.

inline const std::string wgs84 = "EPSG:4326";

/// A short name for messages, such as "EPSG:2263 (NAD83 / New York Long Island (ftUS))".
std::string describe_crs(const std::string& crs);

/// Whether coordinates are longitude and latitude.
bool is_geographic(const std::string& crs);

/// Whether they are that, and in degrees.
bool is_in_degrees(const std::string& crs);

/// Throws for a system whose first two coordinates are no place, such as a geocentric one.
void require_map(const std::string& crs);

/// Whether anything within the box could be in that system: near its area of use, where it has one.
bool can_be_in(const std::string& crs, const Box& extent);

/// The system in which shapes of two known ones are compared, whichever is named first. Unless the
/// two are the same it is in degrees, which unlike a projection have a place for every shape.
std::string common_crs(const std::string& one, const std::string& other);

/// Whether the system's own definition has latitude or northing first.
bool is_latitude_first(const std::string& crs);

/// Whether they differ in no more than spelling, heights and the order of latitude and longitude.
bool is_same_crs(const std::string& one, const std::string& other);

std::string crs_as_wkt(const std::string& crs);
std::string crs_as_projjson(const std::string& crs);

class Reprojection {
 public:
  /// Null if the systems are the same or one is unknown. Throws for a system that is no map.
  static std::unique_ptr<Reprojection> between(const std::string& from, const std::string& to,
                                               bool allow_ballpark = false);

  virtual ~Reprojection() = default;

  /// In place. A point that has no image becomes infinite. Throws where the datums differ and no
  /// shift between them is known, unless that is allowed.
  virtual void apply(std::span<Point> points) const = 0;

  /// The same shape in the other system: edges that bend there are divided, and in degrees it is
  /// cut at the antimeridian. `geometry` may be the builder's own, and has no long edges. What
  /// overhangs the outline of a world map is left out. Throws if it leaves the domain of the
  /// projection that it goes to.
  GeometryView image_of(GeometryView geometry, GeometryBuilder& builder) const;

  /// As `image_of`, without regard to the edges.
  GeometryView with_vertices_moved(GeometryView geometry, GeometryBuilder& builder) const;

 protected:
  Reprojection(Units from, Units to) : from_(from), to_(to) {}

  /// Outside its domain a projection may give a point the image of another.
  virtual bool leads_back(Point image, Point point) const = 0;

  Units from_;
  Units to_;

 private:
  Point image_of(Point point) const;
  bool has_image(Point point) const;
  Point within_outline(Point point) const;
};

}  // namespace geoshard
