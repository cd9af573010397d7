#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "geometry/geos.hpp"
#include "geometry/members.hpp"
#include "geometry/orientation.hpp"
#include "geometry/relate/relate.hpp"
#include "geometry/shape.hpp"
#include "geometry/validity.hpp"
#include "geometry/validity/inner_point.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

void add_all(GeometryBuilder& builder, GeometryView geometry) {
  add_parts(builder, geometry, 0, geometry.parts().size());
}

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
  add_all(builder, lines.view());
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

/// All that the ring winds round. GEOS's MakeValid buffers the ring by zero for this, which now and
/// then loses a whole lobe.
GeometryView enclosed_by(std::span<const Point> ring, GeometryBuilder& builder) {
  if (!has_length(ring)) return builder.finish(GeometryType::polygon);
  add_part(builder, ring, Part::Kind::shell);
  const GeometryView polygon = builder.finish(GeometryType::polygon);
  if (!invalidity_of(polygon)) return polygon;

  add_part(builder, ring, Part::Kind::line);
  const GeometryView line = builder.finish(GeometryType::line_string);
  SegmentTree tree;
  tree.build(line);
  const auto is_wound_round = [&](GeometryView face) {
    const Point point = inner_point_of(face);
    int turns = 0;
    tree.search({point.x, point.y, tree.box().max_x, point.y},
                [&](Point from, Point to, std::uint32_t) {
                  if (crosses_ray(from, to, point)) turns += to.y > from.y ? 1 : -1;
                  return false;
                });
    return turns != 0;
  };
  return union_of_faces(line, is_wound_round, builder);
}

/// Adds valid polygons that may overlap. Returns whether the shell encloses anything.
bool add_shell_less_holes(GeometryBuilder& pieces, GeometryView polygons, const Member& polygon) {
  GeometryBuilder of_shell;
  GeometryView area = enclosed_by(polygons.points_of(polygon.begin), of_shell);
  if (area.empty()) return false;
  if (polygon.end > polygon.begin + 1) {
    PreparedGeometry shell(area);
    Relater relater;
    GeometryBuilder of_hole;
    GeometryBuilder holes;
    for (std::size_t ring = polygon.begin + 1; ring < polygon.end; ++ring) {
      const GeometryView hole = enclosed_by(polygons.points_of(ring), of_hole);
      add_all(relater.holds(Relation::intersects, shell, hole) ? holes : pieces, hole);
    }
    area = difference_of(area, union_of(holes.finish(GeometryType::collection), holes), of_shell);
  }
  add_all(pieces, area);
  return true;
}

GeometryView mended_area(GeometryView polygons, GeometryBuilder& builder, Collapsed collapsed) {
  refuse_tangle(polygons);
  GeometryBuilder pieces;
  GeometryBuilder shells;
  bool encloses_anything = false;
  for_each_member(polygons, [&](const Member& member) {
    if (add_shell_less_holes(pieces, polygons, member)) encloses_anything = true;
    if (!encloses_anything) add_part(shells, polygons.points_of(member.begin), Part::Kind::shell);
  });
  if (!encloses_anything && collapsed == Collapsed::keep) {
    return mended_lines(shells.finish(polygons.type()), builder);
  }
  return union_of(pieces.finish(GeometryType::collection), builder);
}

GeometryView mended_members(GeometryView collection, GeometryBuilder& builder,
                            Collapsed collapsed) {
  GeometryBuilder one;
  for_each_member(collection, [&](const Member& member) {
    add_parts(one, collection, member.begin, member.end);
    GeometryView mended = one.finish(member.type);
    if (invalidity_of(mended)) mended = repair(mended, one, collapsed);
    add_all(builder, mended);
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
