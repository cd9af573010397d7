#include "geometry/relate/arrangement.hpp"

#include <algorithm>

#include "geometry/orientation.hpp"
#include "geometry/relate/collinear.hpp"

namespace geoshard {
namespace {

using enum Location;

constexpr std::array both_sides = {0, 1};

bool sticks_out(const Box& inner, const Box& outer) {
  return !inner.empty() && !box_covers(outer, inner);
}

bool is_vacant(const Box& box) { return box.min_x > box.max_x || box.min_y > box.max_y; }

/// Anticlockwise, starting just above the direction of x.
bool turns_before(const auto& a, const auto& b) {
  const auto in_upper_half = [](const auto& ray) {
    return ray.to.y > ray.from.y || (ray.to.y == ray.from.y && ray.to.x < ray.from.x);
  };
  if (in_upper_half(a) != in_upper_half(b)) return in_upper_half(a);
  return orientation(a.from, a.to, b.to) > 0;
}

/// What one geometry has on and around an edge or a node.
struct Surroundings {
  bool area = false;
  bool no_area = false;
  bool line = false;

  void add_sector(bool in_area) { (in_area ? area : no_area) = true; }

  Location location() const {
    if (area) return no_area ? boundary : interior;
    return line ? interior : exterior;
  }
};

}  // namespace

void Arrangement::Side::toggle(std::uint32_t ring) {
  const std::uint32_t polygon = mixture->polygon_of_part[ring];
  holds[polygon] ^= 1;
  polygons_here += holds[polygon] != 0 ? 1 : -1;
  toggled.push_back(polygon);
}

void Arrangement::Side::leave_node() {
  for (const std::uint32_t polygon : toggled) holds[polygon] = 0;
  toggled.clear();
  polygons_here = 0;
}

Matrix Arrangement::relate(const Mixture& a, const Mixture& b) {
  matrix_ = {};
  sides_[0].mixture = &a;
  sides_[1].mixture = &b;
  for (const int side : both_sides) note_what_boxes_prove(side);
  common_ = common_box(a.view.box(), b.view.box());
  if (is_vacant(common_)) return matrix_;

  for (Side& side : sides_) {
    side.holds.resize(std::max(side.holds.size(), side.mixture->view.parts().size()));
  }
  visit_contacts();
  for (const int side : both_sides) visit_stops(side);
  for (const int side : both_sides) visit_own_nodes(side);
  visited_.clear();
  return matrix_;
}

void Arrangement::note(int side, Location own, Location other, int dimension) {
  side == 0 ? matrix_.raise(own, other, dimension) : matrix_.raise(other, own, dimension);
}

int Arrangement::noted(int side, Location own, Location other) const {
  return side == 0 ? matrix_.dimension(own, other) : matrix_.dimension(other, own);
}

/// Whether nodes of one side in the other's area or exterior have nothing left to tell.
bool Arrangement::is_complete(int side, Location in_other) const {
  const Mixture& own = *sides_[side].mixture;
  return noted(side, interior, in_other) >= own.dimension() &&
         noted(side, boundary, in_other) >= own.boundary_dimension() &&
         noted(side, exterior, in_other) == 2;
}

/// This covers all that lies outside the common box, so no node there needs a visit. Where a line
/// or point sticks out within its own side's area, that sticks out too, and proves more.
void Arrangement::note_what_boxes_prove(int side) {
  const Mixture& own = *sides_[side].mixture;
  const Mixture& other = *sides_[1 - side].mixture;
  if (sticks_out(own.area_box, other.area_box)) note(side, interior, exterior, 2);
  if (sticks_out(own.path_box, other.path_box)) note(side, interior, exterior, 1);
  if (sticks_out(own.view.box(), other.view.box())) note(side, interior, exterior, 0);
  if (sticks_out(own.area_box, other.path_box)) note(side, boundary, exterior, 1);
  if (sticks_out(own.boundary_box, other.view.box())) note(side, boundary, exterior, 0);
}

void Arrangement::visit_contacts() {
  const SegmentTree* const a = sides_[0].mixture->segments;
  const SegmentTree* const b = sides_[1].mixture->segments;
  if (a == nullptr || b == nullptr) return;
  std::size_t line_pairs_left =
      16 * (sides_[0].mixture->view.points().size() + sides_[1].mixture->view.points().size());
  const bool is_tangled = b->search(common_, [&](Point from, Point to, std::uint32_t part) {
    return a->search(box_of(from, to), [&](Point start, Point end, std::uint32_t part_of_a) {
      if (visit_contact({start, end, part_of_a}, {from, to, part})) return false;
      return --line_pairs_left == 0 && can_search_collinear(*a, *b);
    });
  });
  if (is_tangled) visit_contacts_of_tangles();
}

/// Returns false if both are lines, and lines that only meet have nothing left to tell.
bool Arrangement::visit_contact(const Segment& of_a, const Segment& of_b) {
  const bool tells_by_meeting = sides_[0].is_ring(of_a.part) || sides_[1].is_ring(of_b.part) ||
                                matrix_.dimension(interior, interior) < 0;
  const auto tells_by_overlapping = [&] {
    return std::min({matrix_.dimension(interior, interior), matrix_.dimension(interior, exterior),
                     matrix_.dimension(exterior, interior)}) < 1 &&
           orientation(of_a.from, of_a.to, of_b.from) == 0 &&
           orientation(of_a.from, of_a.to, of_b.to) == 0;
  };
  if (tells_by_meeting || tells_by_overlapping()) visit_meeting(of_a, of_b, 0);
  return tells_by_meeting;
}

/// Finds the contacts of rings by boxes, and those of lines by their slopes.
void Arrangement::visit_contacts_of_tangles() {
  const std::array trees = {sides_[0].mixture->segments, sides_[1].mixture->segments};
  for (const int side : both_sides) {
    trees[side]->search(common_, [&](Point from, Point to, std::uint32_t part) {
      return sides_[side].is_ring(part) &&
             trees[1 - side]->search(box_of(from, to), [&](Point start, Point end, std::uint32_t) {
               visit_meeting({from, to, part}, {start, end, 0}, side);
               return false;
             });
    });
  }
  search_collinear(*trees[0], *trees[1], [&](SegmentId in_a, SegmentId in_b) {
    const Point* const a = trees[0]->points_of(in_a);
    const Point* const b = trees[1]->points_of(in_b);
    visit_contact({a[0], a[1], in_a.part}, {b[0], b[1], in_b.part});
    return false;
  });
}

void Arrangement::visit_stops(int side) {
  const std::vector<Mixture::Stop>& stops = sides_[side].mixture->stops;
  auto stop = std::ranges::partition_point(
      stops, [&](const Mixture::Stop& each) { return each.at.x < common_.min_x; });
  for (; stop != stops.end() && stop->at.x <= common_.max_x; ++stop) visit_vertex(stop->at, side);
}

/// Where a ring meets a ring or line of its own side, its corners included. Nothing changes where
/// only its lines meet.
void Arrangement::visit_own_nodes(int side) {
  const Mixture& own = *sides_[side].mixture;
  const Box window = common_box(
      own.area_box, is_complete(side, exterior) ? sides_[1 - side].mixture->area_box : common_);
  if (is_vacant(window)) return;
  own.segments->search(window, [&](Point from, Point to, std::uint32_t part) {
    if (!sides_[side].is_ring(part)) return false;
    own.segments->search(common_box(window, box_of(from, to)),
                         [&](Point start, Point end, std::uint32_t other_part) {
                           if (other_part <= part || !sides_[side].is_ring(other_part)) {
                             visit_meeting({from, to, part}, {start, end, other_part}, side);
                           }
                           return false;
                         });
    return is_complete(side, exterior) && is_complete(side, interior);
  });
}

void Arrangement::visit_meeting(const Segment& first, const Segment& second, int side) {
  if (segments_cross(first.from, first.to, second.from, second.to)) {
    visit(Spot({first.from, first.to, second.from, second.to}), side);
    return;
  }
  const auto visit_ends_on = [&](const Segment& ends, const Segment& segment) {
    for (const Point end : {ends.from, ends.to}) {
      if (box_of(segment.from, segment.to).contains(end.x, end.y) &&
          orientation(segment.from, segment.to, end) == 0) {
        visit_vertex(end, side);
      }
    }
  };
  visit_ends_on(first, second);
  visit_ends_on(second, first);
}

void Arrangement::visit_vertex(Point vertex, int side) {
  if (common_.contains(vertex.x, vertex.y) && visited_.insert(vertex).second) {
    visit(Spot(vertex), side);
  }
}

/// Looks at the other side first, since a node away from that one's segments is seldom news.
void Arrangement::visit(const Spot& node, int side) {
  const int other = 1 - side;
  rays_.clear();
  gather(node, other);
  if (!rays_.empty() || stop_at(node, other) != nullptr ||
      !is_complete(side, sides_[other].polygons_here > 0 ? interior : exterior)) {
    gather(node, side);
    walk_round(node);
  }
  for (Side& each : sides_) each.leave_node();
}

/// Adds the side's rays, and finds the polygons that hold the sector just above the direction of x.
void Arrangement::gather(const Spot& node, int side) {
  const Mixture& own = *sides_[side].mixture;
  if (own.segments == nullptr) return;
  Box window = node.bounds();
  own.polygons.search(node.bounds(), [&](std::uint32_t polygon) {
    window.max_x = std::max(window.max_x, own.polygons.box({0, polygon}).max_x);
    return false;
  });
  own.segments->search(window, [&](Point from, Point to, std::uint32_t part) {
    const bool is_ring = sides_[side].is_ring(part);
    const Box reach = is_ring ? own.polygons.box({0, own.polygon_of_part[part]}) : box_of(from, to);
    if (from == to || !boxes_meet(reach, node.bounds())) return false;
    const int turn = node.side_of(from, to);
    if (turn == 0) {
      const auto axis = from.x != to.x ? &Point::x : &Point::y;
      const int past_from = node.compare(axis, from);
      const int past_to = node.compare(axis, to);
      if (past_from == past_to) return false;
      if (past_to != 0) rays_.push_back({{from, to, part}, side});
      if (past_from != 0) rays_.push_back({{to, from, part}, side});
    } else if (is_ring && (turn > 0) == (to.y > from.y) &&
               (node.compare(&Point::y, from) < 0) != (node.compare(&Point::y, to) < 0)) {
      sides_[side].toggle(part);
    }
    return false;
  });
}

const Mixture::Stop* Arrangement::stop_at(const Spot& node, int side) const {
  if (node.vertex() == nullptr) return nullptr;
  const std::vector<Mixture::Stop>& stops = sides_[side].mixture->stops;
  const auto stop = std::ranges::lower_bound(stops, *node.vertex(), precedes, &Mixture::Stop::at);
  return stop != stops.end() && stop->at == *node.vertex() ? &*stop : nullptr;
}

void Arrangement::walk_round(const Spot& node) {
  std::array<Surroundings, 2> of_node;
  const auto enter_sector = [&](std::array<Surroundings, 2>& around) {
    for (const int side : both_sides) around[side].add_sector(sides_[side].polygons_here > 0);
  };
  enter_sector(of_node);
  matrix_.raise(of_node[0].location(), of_node[1].location(), 2);

  std::ranges::sort(rays_, turns_before<Ray, Ray>);
  for (auto first = rays_.begin(), ray = first; first != rays_.end(); first = ray) {
    std::array<Surroundings, 2> of_edge;
    enter_sector(of_edge);
    for (; ray != rays_.end() && !turns_before(*first, *ray); ++ray) {
      if (sides_[ray->side].is_ring(ray->part)) {
        sides_[ray->side].toggle(ray->part);
      } else {
        of_edge[ray->side].line = of_node[ray->side].line = true;
      }
    }
    std::array<Surroundings, 2> of_face;
    for (auto* const around : {&of_face, &of_edge, &of_node}) enter_sector(*around);
    matrix_.raise(of_edge[0].location(), of_edge[1].location(), 1);
    matrix_.raise(of_face[0].location(), of_face[1].location(), 2);
  }

  const auto location_in = [&](int side) {
    const Mixture::Stop* const stop = of_node[side].area ? nullptr : stop_at(node, side);
    if (stop == nullptr) return of_node[side].location();
    return stop->is_boundary ? boundary : interior;
  };
  matrix_.raise(location_in(0), location_in(1), 0);
}

}  // namespace geoshard
