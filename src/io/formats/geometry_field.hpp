#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "geometry/geometry.hpp"
#include "geometry/globe/conversion.hpp"
#include "geometry/well_known/stated_paths.hpp"

namespace geoshard {

/// Reads the fields of a geometry column: WKT, hex WKB, raw WKB, GeoJSON, or a line as the bare
/// list of its vertices. A field may state its own coordinate system: by an SRID, by the IRI that
/// GeoSPARQL puts before WKT, or by GeoJSON's "crs".
class GeometryField {
 public:
  /// Fields that state no system are in `own_crs`. All come out in `wanted_crs`, if it is known.
  /// With `overrides`, what a field states is ignored.
  GeometryField(const std::string& own_crs, std::string wanted_crs, bool overrides = false,
                const ShapeRules& rules = {});

  /// Nothing for a null. The view lasts until the next call. Throws an Error that names the cause
  /// but not the row.
  std::optional<GeometryView> read(std::string_view field);

  /// The same for a field that states a point and no system.
  GeometryView read(Point point) {
    mendings_ = {};
    return unlabelled_.conversion.apply(builder_.point(point), builder_);
  }

  /// Of the latest geometry.
  const Mendings& mendings() const { return mendings_; }

  /// The system that a field states; empty if none.
  static std::string stated_crs(std::string_view field);

 private:
  struct Treatment {
    Conversion conversion;
    bool swaps_axes = false;
  };

  const Treatment& treatment_for(std::string_view label);

  std::string wanted_crs_;
  bool overrides_;
  ShapeRules rules_;
  Treatment unlabelled_;
  std::map<std::string, Treatment, std::less<>> labelled_;
  GeometryBuilder builder_;
  Mendings mendings_;
  std::string scratch_;
};

/// The code for an OGC name such as urn:ogc:def:crs:EPSG::2263 or .../def/crs/EPSG/0/2263. Of a
/// compound system it is that of the map. Other text comes back as it is.
std::string crs_of_ogc_name(std::string_view name);

}  // namespace geoshard
