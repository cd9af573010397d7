#include "geometry/geos.hpp"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <string>

#include "geometry/wkb.hpp"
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
  if (result == nullptr) throw Error("GEOS failed: " + context().latest_error);
  return result;
}

/// Copies and frees a text that GEOS returned.
std::string taken(char* text) {
  std::string copy = checked(text);
  GEOSFree_r(handle(), text);
  return copy;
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

GeometryView union_less_holes(GeometryView polygons, GeometryBuilder& builder) {
  const GeosGeometry invalid(polygons);
  GEOSMakeValidParams* const how = checked(GEOSMakeValidParams_create_r(handle()));
  GEOSMakeValidParams_setMethod_r(handle(), how, GEOS_MAKE_VALID_STRUCTURE);
  GEOSMakeValidParams_setKeepCollapsed_r(handle(), how, 0);
  const std::unique_ptr<GEOSGeometry, GeosGeometry::Deleter> valid(
      GEOSMakeValidWithParams_r(handle(), invalid.get(), how));
  GEOSMakeValidParams_destroy_r(handle(), how);
  checked(valid.get());
  std::size_t size = 0;
  unsigned char* const bytes =
      checked(GEOSWKBWriter_write_r(handle(), context().writer, valid.get(), &size));
  const std::string wkb(reinterpret_cast<const char*>(bytes), size);
  GEOSFree_r(handle(), bytes);
  return read_wkb(wkb, builder);
}

}  // namespace geoshard
