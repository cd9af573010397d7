#include "geometry/relate/seam_relater.hpp"

#include <cmath>

#include "geometry/building.hpp"
#include "geometry/indexes/box_tree.hpp"
#include "geometry/shape.hpp"

namespace geoshard {
namespace {

bool runs_along_border(Point from, Point to) {
  return (from.x == to.x && std::abs(from.x) >= 180) || (from.y == to.y && std::abs(from.y) >= 90);
}

/// Of points, lines or polygons.
GeometryView inner_boundary(GeometryView geometry, GeometryBuilder& builder) {
  Shape shape(geometry);
  if (shape.dimension() < 2) {
    if (shape.dimension() == 1) {
      for (const Point end : shape.lone_points()) {
        if (std::abs(end.x) < 180) builder.add(end);
      }
    }
    builder.end_part(Part::Kind::point);
    return builder.finish(GeometryType::multi_point);
  }
  for (std::size_t part = 0; part < geometry.parts().size(); ++part) {
    const std::span<const Point> ring = geometry.points_of(part);
    for (std::size_t i = 1; i < ring.size(); ++i) {
      if (runs_along_border(ring[i - 1], ring[i])) {
        builder.end_part(Part::Kind::line);
      } else if (ring[i - 1] != ring[i]) {
        if (builder.open_points().empty()) builder.add(ring[i - 1]);
        builder.add(ring[i]);
      }
    }
    builder.end_part(Part::Kind::line);
  }
  return builder.finish(GeometryType::multi_line_string);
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

PreparedGeometry& SeamRelater::Operand::boundary_on_map(bool turned) {
  Form& form = forms[turned ? 3 : 2];
  if (form.is_ready) return *form.prepared;
  return form.set(inner_boundary(on_map(turned).view(), form.builder));
}

// What one map hides on its cut the other shows, so the greater dimension is the true one. Only an
// exterior grows by a cut, which parts a shape from what it touches on the other side.
Matrix SeamRelater::relate_on_both_maps() {
  using enum Location;
  Matrix matrix;
  int first_outside = 2;
  int second_outside = 2;
  for (const bool turned : {false, true}) {
    PreparedGeometry& first = first_.on_map(turned);
    PreparedGeometry& second = second_.on_map(turned);
    PreparedGeometry& first_boundary = first_.boundary_on_map(turned);
    PreparedGeometry& second_boundary = second_.boundary_on_map(turned);
    const Matrix shapes = relater_.relate(first, second);
    matrix.raise(interior, interior, shapes.dimension(interior, interior));
    first_outside = std::min(first_outside, shapes.dimension(interior, exterior));
    second_outside = std::min(second_outside, shapes.dimension(exterior, interior));

    const Matrix by_first = relater_.relate(first_boundary, second);
    const Matrix by_second = relater_.relate(first, second_boundary);
    for (const Location location : {interior, exterior}) {
      matrix.raise(boundary, location, by_first.dimension(interior, location));
      matrix.raise(location, boundary, by_second.dimension(location, interior));
    }
    const Matrix boundaries = relater_.relate(first_boundary, second_boundary);
    if (boundaries.intersects()) {
      matrix.raise(boundary, boundary, std::max(0, boundaries.dimension(interior, interior)));
    }
  }
  matrix.raise(interior, exterior, first_outside);
  matrix.raise(exterior, interior, second_outside);
  return matrix;
}

// A cut matters where both shapes reach it, and wherever it gives a line two more ends. The turned
// map has its own cut at Greenwich, so the pair takes a map whose cut does no harm, or else both.
Matrix SeamRelater::relate(GeometryView second) {
  second_.reset(second);
  const auto harm = [&](bool first_is_cut, bool second_is_cut) {
    if (first_is_cut && second_is_cut) return 2;
    const bool ends_a_line =
        (first_is_cut && first_.about().has_lines) || (second_is_cut && second_.about().has_lines);
    return ends_a_line ? 1 : 0;
  };
  const int at_seam = harm(first_.touches_seam, second_.touches_seam);
  const int at_greenwich =
      at_seam == 0 ? 0 : harm(first_.about().touches_greenwich, second_.about().touches_greenwich);
  const bool has_collection = first_.geometry->type() == GeometryType::collection ||
                              second.type() == GeometryType::collection;
  if (at_greenwich > 0 && !has_collection) return relate_on_both_maps();
  const bool turned = at_greenwich < at_seam;
  return relater_.relate(first_.on_map(turned), second_.on_map(turned));
}

}  // namespace geoshard
