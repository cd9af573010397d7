#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "geometry/geos.hpp"
#include "geometry/members.hpp"
#include "geometry/orientation.hpp"
#include "geometry/shape.hpp"
#include "geometry/validity.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

/// The lines that have length, and as points the others, unless they lie on a line.
GeometryView mended_lines(GeometryView paths, GeometryBuilder& builder) {
  GeometryBuilder with_length;
  std::vector<Point> points;
  for (std::size_t part = 0; part < paths.parts().size(); ++part) {
    if (has_length(paths.points_of(part))) {
      add_part(with_length, paths.points_of(part), Part::Kind::line);
    } else {
      points.push_back(paths.points_of(part)[0]);
    }
  }
  Shape lines(with_length.finish(GeometryType::multi_line_string));
  std::erase_if(points, [&](Point point) { return lines.locate(point) != Location::exterior; });
  add_parts(builder, lines.view(), 0, lines.view().parts().size());
  add_part(builder, points, Part::Kind::point);
  if (lines.view().empty()) {
    return builder.finish(points.size() == 1 ? GeometryType::point : GeometryType::multi_point);
  }
  if (!points.empty()) return builder.finish(GeometryType::collection);
  return builder.finish(has_members(paths.type()) ? GeometryType::multi_line_string
                                                  : GeometryType::line_string);
}

/// A ring that crosses itself all over, such as a track closed by mistake, falls into a number of
/// pieces that grows as the square of its points, at some kilobytes each.
void refuse_tangle(GeometryView polygons) {
  const std::size_t most = 100'000 + 2 * polygons.points().size();
  std::size_t crossings = 0;
  SegmentTree tree;
  tree.build(polygons);
  const bool is_tangle = tree.search_ids(tree.box(), [&](SegmentId first) {
    const Point* const a = tree.points_of(first);
    return tree.search_ids(box_of(a[0], a[1]), [&](SegmentId second) {
      const Point* const b = tree.points_of(second);
      return first.index + 1 < second.index && segments_cross(a[0], a[1], b[0], b[1]) &&
             ++crossings > most;
    });
  });
  if (is_tangle) {
    throw Error(
        fmt::format("the rings of a polygon near {:.7g} {:.7g} cross more than {} times, too often "
                    "to repair it",
                    polygons.points()[0].x, polygons.points()[0].y, most));
  }
}

GeometryView mended_area(GeometryView polygons, GeometryBuilder& builder, Collapsed collapsed) {
  refuse_tangle(polygons);
  GeometryBuilder shells;
  for_each_member(polygons, [&](const Member& member) {
    add_part(shells, polygons.points_of(member.begin), Part::Kind::shell);
  });
  const GeometryView outlines = shells.finish(polygons.type());
  const GeometryView area = union_less_holes(polygons, builder);
  if (!area.empty() || collapsed == Collapsed::drop) return area;
  // Shells that do enclose something were emptied by their holes, and leave no line.
  if (!union_less_holes(outlines, builder).empty()) return builder.finish(GeometryType::polygon);
  return mended_lines(outlines, builder);
}

GeometryView mended_members(GeometryView collection, GeometryBuilder& builder,
                            Collapsed collapsed) {
  GeometryBuilder one;
  for_each_member(collection, [&](const Member& member) {
    add_parts(one, collection, member.begin, member.end);
    GeometryView mended = one.finish(member.type);
    if (invalidity_of(mended)) mended = repair(mended, one, collapsed);
    add_parts(builder, mended, 0, mended.parts().size());
  });
  return builder.finish(GeometryType::collection);
}

}  // namespace

GeometryView repair(GeometryView geometry, GeometryBuilder& builder, Collapsed collapsed) {
  builder.clear();
  if (geometry.empty()) return builder.finish(geometry.type());
  if (geometry.type() == GeometryType::collection ||
      geometry.parts()[0].kind == Part::Kind::point) {
    return mended_members(geometry, builder, collapsed);
  }
  return geometry.parts()[0].kind == Part::Kind::line ? mended_lines(geometry, builder)
                                                      : mended_area(geometry, builder, collapsed);
}

}  // namespace geoshard
