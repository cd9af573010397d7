#pragma once

#include <memory>

#include "core/function_ref.hpp"
#include "geometry/geometry.hpp"
#include "geometry/relate/matrix.hpp"
#include "geoshard/error.hpp"

struct GEOSGeom_t;
struct GEOSPrepGeom_t;

namespace geoshard {

/// GEOS has given up on some geometry.
class GeosError : public Error {
 public:
  using Error::Error;
};

/// A geometry as GEOS holds it. It stays on the thread that made it.
class GeosGeometry {
 public:
  /// What a point takes at most, GEOS's indexes included.
  static constexpr std::size_t bytes_per_point = 96;

  explicit GeosGeometry(GeometryView geometry);

  /// Prepares this geometry on first use, where GEOS has a prepared relate (from 3.13).
  Matrix relate(const GeosGeometry& other);

  const GEOSGeom_t* get() const { return geometry_.get(); }

  struct Deleter {
    void operator()(GEOSGeom_t* geometry) const;
    void operator()(const GEOSPrepGeom_t* prepared) const;
  };

 private:
  std::unique_ptr<GEOSGeom_t, Deleter> geometry_;
  std::unique_ptr<const GEOSPrepGeom_t, Deleter> prepared_;
};

// The next three round the points where edges cross. They return valid polygons, or an empty one,
// and their arguments may be the builder's latest.

/// Of polygons that are each valid.
GeometryView union_of(GeometryView polygons, GeometryBuilder& builder);

GeometryView difference_of(GeometryView area, GeometryView taken_away, GeometryBuilder& builder);

/// The union of the faces that the lines enclose and that are wanted.
GeometryView union_of_faces(GeometryView lines, FunctionRef<bool(GeometryView)> is_wanted,
                            GeometryBuilder& builder);

// The next three round likewise. Their results may be empty, or mix dimensions.

GeometryView common_part(const GeosGeometry& one, const GeosGeometry& other,
                         GeometryBuilder& builder);

GeometryView remainder_of(const GeosGeometry& whole, const GeosGeometry& taken_away,
                          GeometryBuilder& builder);

/// The union of the members of a collection.
GeometryView merged(const GeosGeometry& members, GeometryBuilder& builder);

/// Of two geometries that meet.
Point common_point(const GeosGeometry& one, const GeosGeometry& other);

/// From GEOS 3.13. The relate before it is not defined for collections, yet gives an answer.
bool has_relate_ng();

}  // namespace geoshard
