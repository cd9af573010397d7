#include "geometry/relate/seam_relater.hpp"

#include <cmath>

#include "geometry/building.hpp"
#include "geometry/indexes/box_tree.hpp"
#include "geometry/shape.hpp"

namespace geoshard {
namespace {

bool runs_along_seam(Point from, Point to) { return from.x == to.x && std::abs(from.x) >= 180; }

bool runs_along_border(Point from, Point to) {
  return runs_along_seam(from, to) || (from.y == to.y && std::abs(from.y) >= 90);
}

/// The edges of all its parts, as lines.
GeometryView edges_but(GeometryView geometry, bool (*is_left_out)(Point, Point),
                       GeometryBuilder& builder) {
  for (std::size_t part = 0; part < geometry.parts().size(); ++part) {
    const std::span<const Point> path = geometry.points_of(part);
    for (std::size_t i = 1; i < path.size(); ++i) {
      if (is_left_out(path[i - 1], path[i])) {
        builder.end_part(Part::Kind::line);
      } else if (path[i - 1] != path[i]) {
        if (builder.open_points().empty()) builder.add(path[i - 1]);
        builder.add(path[i]);
      }
    }
    builder.end_part(Part::Kind::line);
  }
  return builder.finish(GeometryType::multi_line_string);
}

GeometryView points_off_seam(std::span<const Point> points, GeometryBuilder& builder) {
  for (const Point point : points) {
    if (std::abs(point.x) < 180) builder.add(point);
  }
  builder.end_part(Part::Kind::point);
  return builder.finish(GeometryType::multi_point);
}

}  // namespace

const SeamRelater::Operand::Facts& SeamRelater::Operand::about() {
  if (facts) return *facts;
  facts.emplace(Facts{});
  for (std::size_t part = 0; part < geometry->parts().size(); ++part) {
    const Box box = box_around(geometry->points_of(part));
    facts->has_lines = facts->has_lines || geometry->parts()[part].kind == Part::Kind::line;
    facts->touches_greenwich = facts->touches_greenwich || (box.min_x <= 0 && box.max_x >= 0);
  }
  return *facts;
}

PreparedGeometry& SeamRelater::Form::set(GeometryView geometry) {
  is_ready = true;
  if (!prepared) return prepared.emplace(geometry);
  prepared->reset(geometry);
  return *prepared;
}

PreparedGeometry& SeamRelater::Operand::on_map(bool turned) {
  Form& form = forms[turned ? 1 : 0];
  if (form.is_ready) return *form.prepared;
  if (turned) return form.set(half_turned(*geometry, form.builder));
  // A copy has its true box again.
  return form.set(touches_seam ? copy_of(*geometry, form.builder) : *geometry);
}

void SeamRelater::Operand::take_apart() {
  if (trace) return;
  Shape shape(on_map(false).view());
  const int dimension = shape.dimension();
  trace.emplace(*geometry, dimension);
  if (dimension == 2) {
    inner.set(on_map(false).view());
    inner_boundary.set(edges_but(*geometry, runs_along_border, inner_boundary.builder));
    return;
  }
  inner.set(dimension == 1 ? edges_but(*geometry, runs_along_seam, inner.builder)
                           : points_off_seam(geometry->points(), inner.builder));
  const auto ends = dimension == 1 ? shape.lone_points() : std::span<const Point>();
  inner_boundary.set(points_off_seam(ends, inner_boundary.builder));
}

// The seam is a boundary on the map only, so what lies on it is related apart from the rest.
Matrix SeamRelater::relate_apart() {
  using enum Location;
  first_.take_apart();
  second_.take_apart();
  PreparedGeometry& first = *first_.inner.prepared;
  PreparedGeometry& second = *second_.inner.prepared;
  PreparedGeometry& first_boundary = *first_.inner_boundary.prepared;
  PreparedGeometry& second_boundary = *second_.inner_boundary.prepared;
  const Matrix shapes = relater_.relate(first, second);
  const Matrix by_first = relater_.relate(first_boundary, second);
  const Matrix by_second = relater_.relate(first, second_boundary);
  const Matrix boundaries = relater_.relate(first_boundary, second_boundary);

  Matrix matrix;
  for (const Location location : {interior, exterior}) {
    matrix.raise(interior, location, shapes.dimension(interior, location));
    matrix.raise(location, interior, shapes.dimension(location, interior));
    matrix.raise(boundary, location, by_first.dimension(interior, location));
    matrix.raise(location, boundary, by_second.dimension(location, interior));
  }
  if (boundaries.intersects())
    matrix.raise(boundary, boundary, std::max(0, boundaries.dimension(interior, interior)));
  SeamTrace::relate(*first_.trace, *second_.trace, matrix);
  // Shapes that meet only at a pole meet on neither of those.
  return matrix.intersects() || !shapes.intersects() ? matrix : shapes;
}

// A cut matters where both shapes reach it, and wherever it gives a line two more ends. A
// collection cannot be taken apart, and takes the turned map if that one's cut at Greenwich does
// less harm.
Matrix SeamRelater::relate(GeometryView second) {
  second_.reset(second);
  const auto harm = [&](bool first_is_cut, bool second_is_cut) {
    if (first_is_cut && second_is_cut) return 2;
    const bool ends_a_line =
        (first_is_cut && first_.about().has_lines) || (second_is_cut && second_.about().has_lines);
    return ends_a_line ? 1 : 0;
  };
  const int at_seam = harm(first_.touches_seam, second_.touches_seam);
  const bool has_collection = first_.geometry->type() == GeometryType::collection ||
                              second.type() == GeometryType::collection;
  if (at_seam > 0 && !has_collection) return relate_apart();
  const bool turned = at_seam > 0 && at_seam > harm(first_.about().touches_greenwich,
                                                    second_.about().touches_greenwich);
  return relater_.relate(first_.on_map(turned), second_.on_map(turned));
}

}  // namespace geoshard
