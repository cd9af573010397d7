// The part of Reprojection that needs no PROJ: from points to whole shapes.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "geometry/building.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/crs.hpp"
#include "geometry/validity.hpp"
#include "geoshard/error.hpp"

namespace geoshard {

Point Reprojection::image_of(Point point) const {
  Point image = point;
  apply({&image, 1});
  if (std::isinf(image.x) || !(to_.degrees || leads_back(image, point))) {
    throw Error(fmt::format("the point ({} {}) cannot be reprojected", point.x, point.y),
                "check the coordinate system (--crs), and that longitude comes first");
  }
  return image;
}

bool Reprojection::has_image(Point point) const {
  apply({&point, 1});
  return !std::isinf(point.x);
}

/// Draws a point of the blank around a world map towards the map's centre, onto its outline. A ring
/// then still goes round the same places of the map.
Point Reprojection::within_outline(Point point) const {
  constexpr double beyond_any_map_m = 5e7;
  if (std::hypot(point.x, point.y) * from_.metres > beyond_any_map_m || !has_image({}))
    return point;
  double share = 0;
  for (int bit = 1; bit <= std::numeric_limits<double>::digits; ++bit) {
    const double further = share + std::ldexp(1.0, -bit);
    if (has_image({point.x * further, point.y * further})) share = further;
  }
  return {point.x * share, point.y * share};
}

GeometryView Reprojection::with_vertices_moved(GeometryView geometry,
                                               GeometryBuilder& builder) const {
  return copy_of(geometry, builder, [this](Point point) { return image_of(point); });
}

GeometryView Reprojection::image_of(GeometryView geometry, GeometryBuilder& builder) const {
  if (geometry.points().size() <= 1) return with_vertices_moved(geometry, builder);
  const auto middle = [](Point a, Point b) { return Point{(a.x + b.x) / 2, (a.y + b.y) / 2}; };
  std::optional<bool> is_on_map;
  const auto image = [&](Point point) {
    if (from_.degrees) point.y = std::clamp(point.y, -90.0, 90.0);
    if (from_.degrees || !to_.degrees) return image_of(point);
    Point place = point;
    apply({&place, 1});
    if (!std::isinf(place.x)) return place;
    if (!is_on_map) {
      is_on_map =
          std::ranges::any_of(geometry.points(), [this](Point at) { return has_image(at); });
    }
    return image_of(*is_on_map ? within_outline(point) : point);
  };
  GeometryBuilder traced;
  for (std::size_t part = 0; part < geometry.parts().size(); ++part) {
    for (const Point point : trace(geometry.points_of(part), {middle, image, from_, to_})) {
      traced.add(point);
    }
    traced.end_part(geometry.parts()[part].kind);
  }
  GeometryView result = traced.finish(geometry.type());
  if (to_.degrees) result = cut_at_antimeridian(result, LongEdges::shortest, traced);

  // Rings that touched may now cross, and pieces may adjoin. That is no fault of the input.
  const bool is_plain = result.parts().size() == 1 && !is_on_seam(result.box()) &&
                        result.points().size() == geometry.points().size();
  if (!is_plain && invalidity_of(result) && !invalidity_of(geometry)) {
    return repair(result, builder);
  }
  return copy_of(result, builder);
}

}  // namespace geoshard
