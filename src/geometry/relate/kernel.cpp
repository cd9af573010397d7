#include "geometry/relate/kernel.hpp"

#include <algorithm>

#include "geometry/members.hpp"
#include "geometry/relate/collinear.hpp"

namespace geoshard {
namespace {

using enum Location;

/// -1 if it has none.
int boundary_dimension(Shape& shape) {
  if (shape.dimension() == 2) return 1;
  return shape.dimension() == 1 && !shape.lone_points().empty() ? 0 : -1;
}

Matrix matrix_of_disjoint(Shape& a, Shape& b) {
  Matrix matrix;
  matrix.raise(interior, exterior, a.dimension());
  matrix.raise(boundary, exterior, boundary_dimension(a));
  matrix.raise(exterior, interior, b.dimension());
  matrix.raise(exterior, boundary, boundary_dimension(b));
  return matrix;
}

Matrix matrix_with_itself(Shape& shape) {
  Matrix matrix;
  matrix.raise(interior, interior, shape.dimension());
  matrix.raise(boundary, boundary, boundary_dimension(shape));
  return matrix;
}

/// Calls `note` with the location in `other` of each lone point, but just once for all that lie
/// left or right of its box.
template <class Note>
void locate_lone_points(Shape& shape, Shape& other, const Note& note) {
  const std::span<const Point> points = shape.lone_points();
  auto next = std::ranges::lower_bound(points, other.box().min_x, {}, &Point::x);
  if (next != points.begin()) note(exterior);
  for (; next != points.end() && next->x <= other.box().max_x; ++next) note(other.locate(*next));
  if (next != points.end()) note(exterior);
}

Matrix relate_points_to(Shape& points, Shape& other) {
  Matrix matrix;
  const Location lone = other.dimension() == 0 ? interior : boundary;
  std::size_t lone_points_met = 0;
  locate_lone_points(points, other, [&](Location location) {
    matrix.raise(interior, location, 0);
    if (location == lone) ++lone_points_met;
  });
  if (other.dimension() > 0) matrix.raise(exterior, interior, other.dimension());
  if (other.dimension() == 2) {
    matrix.raise(exterior, boundary, 1);
  } else if (lone_points_met < other.lone_points().size()) {
    matrix.raise(exterior, lone, 0);
  }
  return matrix;
}

/// Of a point that is known to lie on the line.
Location location_on(Shape& line, Point point) {
  return line.has_lone_point(point) ? boundary : interior;
}

Matrix relate_lines(Shape& a, Shape& b, const Contacts& contacts) {
  Matrix matrix;
  const auto within_both = [&](Point node) {
    return !a.has_lone_point(node) && !b.has_lone_point(node);
  };
  if (contacts.overlap) {
    matrix.raise(interior, interior, 1);
  } else if (contacts.crossing || std::ranges::any_of(contacts.nodes, within_both)) {
    matrix.raise(interior, interior, 0);
  }
  for (const Bend& bend : contacts.bends) {
    matrix.raise(location_on(a, bend.node), location_on(b, bend.node), 0);
  }
  if (!contacts.overlap || !segments_lie_on(a, b)) matrix.raise(interior, exterior, 1);
  if (!contacts.overlap || !segments_lie_on(b, a)) matrix.raise(exterior, interior, 1);
  locate_lone_points(a, b, [&](Location in_b) { matrix.raise(boundary, in_b, 0); });
  locate_lone_points(b, a, [&](Location in_a) { matrix.raise(in_a, boundary, 0); });
  return matrix;
}

/// What is known before any node is looked at.
Course evident_course(const Shape& shape, const Shape& area, const Contacts& contacts) {
  return {.inside = contacts.crossing,
          .outside = contacts.crossing || !box_covers(area.box(), shape.box())};
}

/// Once it runs on both sides, nothing more about a course changes the matrix.
bool is_settled(const Course& course) { return course.inside && course.outside; }

/// Adds what the course of the first area's rings proves: an area lies on one side of each ring,
/// and its exterior on the other.
void add_course_of_rings(const Course& course, Matrix& matrix) {
  if (course.inside) matrix.raise(boundary, interior, 1);
  if (course.outside) matrix.raise(boundary, exterior, 1);
  if (course.inside || course.along_same_side) matrix.raise(interior, interior, 2);
  if (course.inside || course.along_other_side) matrix.raise(exterior, interior, 2);
  if (course.outside || course.along_other_side) matrix.raise(interior, exterior, 2);
}

bool may_cover(const Shape& a, const Shape& b) {
  return a.dimension() >= b.dimension() && box_covers(a.box(), b.box());
}

/// False if the boxes and dimensions rule the relation out.
bool may_hold(Relation relation, const Shape& a, const Shape& b) {
  switch (relation) {
    case Relation::contains:
    case Relation::covers:
      return may_cover(a, b);
    case Relation::within:
    case Relation::covered_by:
      return may_cover(b, a);
    case Relation::equals:
      return may_cover(a, b) && may_cover(b, a);
    case Relation::crosses:
      return a.dimension() != b.dimension() || a.dimension() == 1;
    case Relation::overlaps:
      return a.dimension() == b.dimension();
    default:
      return true;
  }
}

}  // namespace

std::optional<bool> Kernel::holds(Relation relation, Shape& a, Shape& b) {
  if (a.is_uniform() && b.is_uniform() && !may_hold(relation, a, b)) return false;
  // A crossing settles every relation with an area. Two lines may yet overlap elsewhere.
  const bool crossing_settles =
      a.dimension() == 2 || b.dimension() == 2 || relation == Relation::touches;
  const Until until = relation == Relation::intersects ? Until::first_contact
                      : crossing_settles               ? Until::first_crossing
                                                       : Until::complete;
  const std::optional<Matrix> matrix = relate(a, b, until);
  if (!matrix) return std::nullopt;
  return matrix->holds(relation);
}

std::optional<Matrix> Kernel::relate(Shape& a, Shape& b, Until until) {
  if (!a.is_uniform() || !b.is_uniform()) return std::nullopt;
  if (!a.box().meets(b.box())) return matrix_of_disjoint(a, b);
  if (a.view().bytes() == b.view().bytes()) return matrix_with_itself(a);
  if (a.dimension() == 0 && b.dimension() == 0) return relate_points_to(b, a).transposed();
  if (a.dimension() == 0) return relate_points_to(a, b);
  if (b.dimension() == 0) return relate_points_to(b, a).transposed();

  const Contacts& contacts = finder_.find(a, b, until);
  contacts_ = &contacts;
  if (until == Until::first_contact && contacts.any()) return Matrix("FFFF0FFF2");
  if (a.dimension() == b.dimension()) {
    return a.dimension() == 1 ? relate_lines(a, b, contacts) : relate_areas(a, b, contacts);
  }
  if (a.dimension() == 1) return relate_line_to_area(a, b, contacts);
  const std::optional<Matrix> matrix = relate_line_to_area(b, a, contacts);
  if (!matrix) return std::nullopt;
  return matrix->transposed();
}

std::optional<Matrix> Kernel::relate_line_to_area(Shape& line, Shape& area,
                                                  const Contacts& contacts) {
  Matrix matrix;
  Course course = evident_course(line, area, contacts);
  for (const Point node : contacts.nodes) {
    if (!line.has_lone_point(node)) matrix.raise(interior, boundary, 0);
    if (!is_settled(course) && !trace_from_node(node, line, area, course)) return std::nullopt;
  }
  if (!trace_from_part_starts(line, area, course)) return std::nullopt;

  if (course.inside) matrix.raise(interior, interior, 1);
  if (course.outside) matrix.raise(interior, exterior, 1);
  if (contacts.crossing) matrix.raise(interior, boundary, 0);
  if (contacts.overlap) matrix.raise(interior, boundary, 1);
  for (const Bend& bend : contacts.bends) matrix.raise(location_on(line, bend.node), boundary, 0);
  locate_lone_points(line, area, [&](Location in_area) {
    matrix.raise(boundary, in_area, 0);
    if (in_area != boundary) matrix.raise(interior, in_area, 1);
  });
  matrix.raise(exterior, interior, 2);
  if (!contacts.overlap || !segments_lie_on(area, line)) matrix.raise(exterior, boundary, 1);
  return matrix;
}

std::optional<Matrix> Kernel::relate_areas(Shape& a, Shape& b, const Contacts& contacts) {
  Course course_a = evident_course(a, b, contacts);
  Course course_b = evident_course(b, a, contacts);
  for (const Point node : contacts.nodes) {
    if (is_settled(course_a) && is_settled(course_b)) break;
    if (!trace_from_node(node, a, b, course_a)) return std::nullopt;
    area_star_.place_in(star_, course_b);
  }
  if (!trace_from_part_starts(a, b, course_a) || !trace_from_part_starts(b, a, course_b)) {
    return std::nullopt;
  }
  Matrix matrix;
  add_course_of_rings(course_b, matrix);
  matrix = matrix.transposed();
  add_course_of_rings(course_a, matrix);
  if (contacts.any()) matrix.raise(boundary, boundary, contacts.overlap ? 1 : 0);
  return matrix;
}

bool Kernel::trace_from_node(Point node, Shape& shape, Shape& area, Course& course) {
  if (!star_.gather(shape, node, contacts_->bends) ||
      !area_star_.gather(area, node, contacts_->bends))
    return false;
  star_.place_in(area_star_, course);
  return true;
}

bool Kernel::trace_from_part_starts(Shape& shape, Shape& area, Course& course) {
  bool proven = true;
  const auto is_last = [&](Point start) {
    const Location location = area.locate(start);
    if (location == boundary) {
      proven = trace_from_node(start, shape, area, course);
    } else {
      (location == interior ? course.inside : course.outside) = true;
    }
    return !proven || is_settled(course);
  };
  if (is_settled(course)) return true;
  const GeometryView view = shape.view();
  if (view.parts().size() == 1) {
    // Every stretch of a part that has a node lies at one, but a bend may hide a short one.
    if (contacts_->nodes.empty() || !contacts_->bends.empty()) is_last(view.points()[0]);
    return proven;
  }
  // Parts that start outside the area's box add nothing to the evident course.
  const SegmentTree& tree = shape.segments();
  tree.boxes().search(area.box(), [&](std::uint32_t leaf) {
    const Chain& chain = tree.chain(leaf);
    return chain.begin == begin_of_part(view, chain.part) && is_last(view.points()[chain.begin]);
  });
  return proven;
}

}  // namespace geoshard
