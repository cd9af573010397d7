#include "jobs/hexbin/outline.hpp"

#include "geometry/globe/antimeridian.hpp"

namespace geoshard::hexbin {

GeometryView outline(std::span<const Point> corners, GeometryBuilder& builder) {
  for (const Point corner : corners) builder.add(corner);
  builder.add(corners.front());
  builder.end_part(Part::Kind::shell);
  return cut_at_antimeridian(builder.finish(GeometryType::polygon), LongEdges::shortest, builder);
}

}  // namespace geoshard::hexbin
