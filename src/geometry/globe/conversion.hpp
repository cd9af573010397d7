#pragma once

#include <memory>
#include <string>

#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/crs.hpp"

namespace geoshard {

/// What an input's coordinates mean beyond their system.
struct ShapeRules {
  bool has_edges = false;  ///< If not, vertices are reprojected and nothing else is done.
  LongEdges long_edges = LongEdges::unsettled;
  bool spherical_edges = false;
  bool unknown_is_degrees = false;  ///< For shapes of unknown system that can be in degrees.
  bool allow_ballpark = false;
};

/// Turns shapes as a file states them into shapes with straight edges in the wanted system.
class Conversion {
 public:
  Conversion(const std::string& own_crs, const std::string& wanted_crs, const ShapeRules& rules);

  /// `stated` may be the builder's own. Throws an Error that names the cause but not the row.
  GeometryView apply(GeometryView stated, GeometryBuilder& builder) const {
    const Box box = stated.box();
    const bool is_usual =
        !in_degrees_ || (!may_leave_map(box) && box.min_y >= -90 && box.max_y <= 90);
    return is_usual && is_idle_ ? stated : convert(stated, builder);
  }

 private:
  GeometryView convert(GeometryView geometry, GeometryBuilder& builder) const;
  GeometryView onto_map(GeometryView geometry, GeometryBuilder& builder) const;

  ShapeRules rules_;
  std::unique_ptr<Reprojection> reprojection_;
  bool is_known_;
  bool in_degrees_;
  bool is_idle_;
};

}  // namespace geoshard
