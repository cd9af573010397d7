#include "geometry/geos.hpp"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <string>
#include <utility>
#include <vector>

#include "geometry/measure.hpp"
#include "geometry/well_known/wkb.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

struct Context {
  Context() {
    const auto keep = [](const char* text, void* to) { *static_cast<std::string*>(to) = text; };
    GEOSContext_setErrorMessageHandler_r(handle, keep, &latest_error);
  }

  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  ~Context() {
    GEOSWKBReader_destroy_r(handle, reader);
    GEOSWKBWriter_destroy_r(handle, writer);
    GEOS_finish_r(handle);
  }

  GEOSContextHandle_t handle = GEOS_init_r();
  GEOSWKBReader* reader = GEOSWKBReader_create_r(handle);
  GEOSWKBWriter* writer = GEOSWKBWriter_create_r(handle);
  std::string latest_error;
};

Context& context() {
  thread_local Context instance;
  return instance;
}

GEOSContextHandle_t handle() { return context().handle; }

/// GEOS fails by returning null.
template <class T>
T* checked(T* result) {
  if (result == nullptr) throw GeosError("GEOS failed: " + context().latest_error);
  return result;
}

/// Copies and frees a text that GEOS returned.
std::string taken(char* text) {
  std::string copy = checked(text);
  GEOSFree_r(handle(), text);
  return copy;
}

using Made = std::unique_ptr<GEOSGeometry, GeosGeometry::Deleter>;

Made made(GEOSGeometry* geometry) { return Made(checked(geometry)); }

GeometryView view_of(const GEOSGeometry* geometry, GeometryBuilder& builder) {
  std::size_t size = 0;
  unsigned char* const bytes =
      checked(GEOSWKBWriter_write_r(handle(), context().writer, geometry, &size));
  const std::string wkb(reinterpret_cast<const char*>(bytes), size);
  GEOSFree_r(handle(), bytes);
  return read_wkb(wkb, builder);
}

/// An overlay may leave a line where a sliver was.
GeometryView polygons_of(const GEOSGeometry* geometry, GeometryBuilder& builder) {
  return members_of_dimension(view_of(geometry, builder), 2, builder);
}

/// A rounded crossing can put one edge on another, so they are cut again until nothing changes.
Made fully_noded(const GEOSGeometry* lines) {
  const auto size_of = [](const Made& edges) {
    return std::pair(GEOSGetNumGeometries_r(handle(), edges.get()),
                     GEOSGetNumCoordinates_r(handle(), edges.get()));
  };
  constexpr int most_rounds = 16;
  Made noded = made(GEOSUnaryUnion_r(handle(), lines));
  for (int round = 0; round < most_rounds; ++round) {
    const Made before = std::exchange(noded, made(GEOSUnaryUnion_r(handle(), noded.get())));
    if (size_of(before) == size_of(noded)) return noded;
  }
  throw Error("GEOS cannot settle where the edges of a ring cross");
}

}  // namespace

void GeosGeometry::Deleter::operator()(GEOSGeometry* geometry) const {
  GEOSGeom_destroy_r(handle(), geometry);
}

void GeosGeometry::Deleter::operator()(const GEOSPreparedGeometry* prepared) const {
  GEOSPreparedGeom_destroy_r(handle(), prepared);
}

GeosGeometry::GeosGeometry(GeometryView geometry) {
  std::string wkb;
  append_wkb(wkb, geometry);
  const auto* const bytes = reinterpret_cast<const unsigned char*>(wkb.data());
  geometry_.reset(checked(GEOSWKBReader_read_r(handle(), context().reader, bytes, wkb.size())));
}

Matrix GeosGeometry::relate(const GeosGeometry& other) {
#if GEOS_VERSION_MAJOR > 3 || GEOS_VERSION_MINOR >= 13
  if (!prepared_) prepared_.reset(checked(GEOSPrepare_r(handle(), get())));
  return Matrix(taken(GEOSPreparedRelate_r(handle(), prepared_.get(), other.get())));
#else
  return Matrix(taken(GEOSRelate_r(handle(), get(), other.get())));
#endif
}

bool has_relate_ng() { return GEOS_VERSION_MAJOR > 3 || GEOS_VERSION_MINOR >= 13; }

GeometryView union_of(GeometryView polygons, GeometryBuilder& builder) {
  return polygons_of(made(GEOSUnaryUnion_r(handle(), GeosGeometry(polygons).get())).get(), builder);
}

GeometryView difference_of(GeometryView area, GeometryView taken_away, GeometryBuilder& builder) {
  return polygons_of(
      made(GEOSDifference_r(handle(), GeosGeometry(area).get(), GeosGeometry(taken_away).get()))
          .get(),
      builder);
}

GeometryView common_part(const GeosGeometry& one, const GeosGeometry& other,
                         GeometryBuilder& builder) {
  return view_of(made(GEOSIntersection_r(handle(), one.get(), other.get())).get(), builder);
}

GeometryView remainder_of(const GeosGeometry& whole, const GeosGeometry& taken_away,
                          GeometryBuilder& builder) {
  return view_of(made(GEOSDifference_r(handle(), whole.get(), taken_away.get())).get(), builder);
}

GeometryView merged(const GeosGeometry& members, GeometryBuilder& builder) {
  return view_of(made(GEOSUnaryUnion_r(handle(), members.get())).get(), builder);
}

Point common_point(const GeosGeometry& one, const GeosGeometry& other) {
  GEOSCoordSequence* const ends = checked(GEOSNearestPoints_r(handle(), one.get(), other.get()));
  Point point;
  GEOSCoordSeq_getXY_r(handle(), ends, 1, &point.x, &point.y);
  GEOSCoordSeq_destroy_r(handle(), ends);
  return point;
}

GeometryView union_of_faces(GeometryView lines, FunctionRef<bool(GeometryView)> is_wanted,
                            GeometryBuilder& builder) {
  const Made noded = fully_noded(GeosGeometry(lines).get());
  const GEOSGeometry* const edges = noded.get();
  const Made faces = made(GEOSPolygonize_r(handle(), &edges, 1));
  GeometryBuilder of_face;
  std::vector<GEOSGeometry*> wanted;
  for (int i = 0; i < GEOSGetNumGeometries_r(handle(), faces.get()); ++i) {
    const GEOSGeometry* const face = GEOSGetGeometryN_r(handle(), faces.get(), i);
    if (is_wanted(polygons_of(face, of_face)))
      wanted.push_back(checked(GEOSGeom_clone_r(handle(), face)));
  }
  const Made all = made(
      GEOSGeom_createCollection_r(handle(), GEOS_GEOMETRYCOLLECTION, wanted.data(), wanted.size()));
  return polygons_of(made(GEOSUnaryUnion_r(handle(), all.get())).get(), builder);
}

}  // namespace geoshard
