#include "geometry/globe/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "geometry/building.hpp"
#include "geometry/globe/curve.hpp"
#include "geometry/validity.hpp"
#include "geoshard/error.hpp"

namespace geoshard {

Conversion::Conversion(const std::string& own_crs, const std::string& wanted_crs,
                       const ShapeRules& rules)
    : rules_(rules),
      reprojection_(Reprojection::between(own_crs, wanted_crs, rules.allow_ballpark)),
      is_known_(!own_crs.empty()),
      in_degrees_(
          rules.has_edges &&
          (is_known_ ? is_in_degrees(own_crs) : rules.unknown_is_degrees || rules.spherical_edges)),
      is_idle_(!reprojection_ && !(in_degrees_ && rules.spherical_edges)) {}

GeometryView Conversion::convert(GeometryView geometry, GeometryBuilder& builder) const {
  if (geometry.empty()) return geometry;
  if (in_degrees_) geometry = onto_map(geometry, builder);
  if (!reprojection_) return geometry;
  return rules_.has_edges ? reprojection_->image_of(geometry, builder)
                          : reprojection_->with_vertices_moved(geometry, builder);
}

GeometryView Conversion::onto_map(GeometryView geometry, GeometryBuilder& builder) const {
  const Box box = geometry.box();
  if (!can_be_degrees(box)) {
    if (!is_known_) return geometry;  // The job judges by the whole input's extent.
    const Point beyond = *std::ranges::find_if(
        geometry.points(), [](Point point) { return !degrees_range.contains(point.x, point.y); });
    throw Error(
        fmt::format("longitude {}, latitude {} is no place on Earth", beyond.x, beyond.y),
        "longitude must come first; if these are not degrees, name their system with --crs");
  }
  if (rules_.spherical_edges) return along_great_circles(geometry, builder);

  const bool only_moves = box.width() <= 180 && (box.min_x > 180 || box.max_x < -180);
  if (only_moves || !may_leave_map(box)) {
    return cut_at_antimeridian(geometry, rules_.long_edges, builder);
  }
  GeometryBuilder scratch;
  const GeometryView pieces = cut_at_antimeridian(geometry, rules_.long_edges, scratch);
  if (pieces.bytes().data() == geometry.bytes().data()) return geometry;
  // A valid shape can have invalid pieces: one drawn from 0 to 360 adjoins itself, and a hole that
  // is cut open may touch the shell. That is no fault of the input.
  const bool is_spoilt = invalidity_of(pieces) && is_valid_uncut(geometry, rules_.long_edges);
  return is_spoilt ? repair(pieces, builder) : copy_of(pieces, builder);
}

}  // namespace geoshard
