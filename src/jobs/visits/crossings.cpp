#include "jobs/visits/crossings.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "geometry/orientation.hpp"
#include "movement/zones/margin.hpp"

namespace geoshard::visits {
namespace {

/// So many steps share one look-up among the shapes.
constexpr std::size_t steps_at_once = 16;

Box box_around(std::span<const Fix> fixes) {
  Box box;
  for (const Fix& fix : fixes) box.expand(fix.place.x, fix.place.y);
  return box;
}

/// In degrees, how far the margin reaches from any place in the box.
Point reach_from(const Box& box, double margin_m) {
  const Box wide = with_margin({0, box.min_y, 0, box.max_y}, margin_m);
  return {wide.max_x, (wide.max_y - box.max_y) * (1 + 1e-6)};
}

Box grown(const Box& box, Point reach) {
  return {box.min_x - reach.x, box.min_y - reach.y, box.max_x + reach.x, box.max_y + reach.y};
}

}  // namespace

void Crossings::find(std::span<const Fix> fixes, Visit visit) {
  fixes_ = fixes;
  for (std::size_t first = 0; first == 0 || first + 1 < fixes.size(); first += steps_at_once) {
    const FixRange range{first, std::min(first + steps_at_once, fixes.size() - 1)};
    const Box box = box_around(fixes.subspan(first, range.size()));
    const Point reach = reach_from(box, margin_m_);
    const Box window = grown(box, reach);
    if (window.min_x > -180 && window.max_x < 180 && box.width() <= 180) {
      index_.search(window, [&](std::size_t number, Shape& shape) {
        find_in_range(shape, range, reach);
        hand_over(number, visit);
      });
      continue;
    }
    for (std::size_t fix = first; fix == first || fix < range.last; ++fix)
      find_across_seam({fix, std::min(fix + 1, range.last)}, visit);
  }
}

/// Shapes are cut at the antimeridian, so the step is tried on both its sides.
void Crossings::find_across_seam(FixRange step, Visit visit) {
  const Point a = fixes_[step.first].place;
  const Point b = fixes_[step.last].place;
  const double wrap = std::abs(b.x - a.x) > 180 ? std::copysign(360, a.x - b.x) : 0;
  const Box box = box_of(a, {b.x + wrap, b.y});
  const Point reach = reach_from(box, margin_m_);
  for_each_turn(grown(box, reach), [&](double turn) {
    const Point from{a.x + turn, a.y};
    const Point to{b.x + (wrap + turn), b.y};
    index_.search(grown(box_of(from, to), reach), [&](std::size_t number, Shape& shape) {
      find_in_step(shape, step, from, to, reach);
      hand_over(number, visit);
    });
  });
}

void Crossings::find_in_range(Shape& shape, FixRange range, Point reach) {
  const Box window = grown(box_around(fixes_.subspan(range.first, range.size())), reach);
  if (!boxes_meet(window, shape.box())) return;
  if (!search_edges(shape, window, [](Point /*from*/, Point /*to*/) { return true; })) {
    if (area_covers(shape, fixes_[range.first].place)) add_stretch({range.first}, {range.last});
  } else if (range.size() <= 2) {
    find_in_step(shape, range, fixes_[range.first].place, fixes_[range.last].place, reach);
  } else {
    const std::size_t middle = (range.first + range.last) / 2;
    find_in_range(shape, {range.first, middle}, reach);
    find_in_range(shape, {middle, range.last}, reach);
  }
}

void Crossings::find_in_step(Shape& shape, FixRange step, Point a, Point b, Point reach) {
  parts_.clear();
  if (shape.dimension() == 2) find_in_area(shape, a, b);
  const auto is_whole = [this] {
    return !parts_.empty() && parts_.back().from == 0 && parts_.back().to == 1;
  };
  if (margin_m_ > 0 && !is_whole()) {
    search_edges(shape, grown(box_of(a, b), reach), [&](Point c, Point d) {
      if (const std::optional<Shares> part = near_edge(a, b, c, d, margin_m_))
        parts_.push_back(*part);
      return is_whole();
    });
  }
  const auto along = [step](double share) {
    return share == 1 ? Along{step.last} : Along{step.first, share};
  };
  for (const Shares& part : parts_) add_stretch(along(part.from), along(part.to));
}

/// Between two contacts with the border, a step is wholly inside or outside.
void Crossings::find_in_area(Shape& area, Point a, Point b) {
  contacts_.clear();
  if (a != b) {
    search_edges(area, box_of(a, b), [&](Point c, Point d) {
      add_contact(a, b, c, d);
      return false;
    });
  }
  const Location start = area.locate(a);
  if (contacts_.empty()) {
    if (start != Location::exterior) parts_.push_back({0, 1});
    return;
  }
  std::ranges::sort(contacts_, {}, &Shares::from);
  double reached = 0;
  const auto add_gap = [&](double until, Location known) {
    if (until <= reached) return;
    const double middle = (reached + until) / 2;
    if (known == Location::boundary)
      known = area.locate({a.x + ((b.x - a.x) * middle), a.y + ((b.y - a.y) * middle)});
    if (known != Location::exterior) parts_.push_back({reached, until});
  };
  for (const Shares& contact : contacts_) {
    add_gap(contact.from, reached == 0 ? start : Location::boundary);
    parts_.push_back(contact);
    reached = std::max(reached, contact.to);
  }
  add_gap(1, area.locate(b));
}

/// A share is 0 or 1 only where that end lies on the edge.
void Crossings::add_contact(Point a, Point b, Point c, Point d) {
  if (precedes(d, c)) std::swap(c, d);  // Neighbours get the same share for an edge of both.
  const int side_c = orientation(a, b, c);
  const int side_d = orientation(a, b, d);
  if (side_c * side_d > 0) return;
  const auto share_of = [&](Point on_line) {
    const auto axis = std::abs(b.x - a.x) >= std::abs(b.y - a.y) ? &Point::x : &Point::y;
    const double forwards = b.*axis > a.*axis ? 1 : -1;
    if ((on_line.*axis - a.*axis) * forwards <= 0) return 0.0;
    if ((on_line.*axis - b.*axis) * forwards >= 0) return 1.0;
    return strictly_inside((on_line.*axis - a.*axis) / (b.*axis - a.*axis));
  };
  if (side_c == 0 && side_d == 0) {
    contacts_.push_back({std::min(share_of(c), share_of(d)), std::max(share_of(c), share_of(d))});
    return;
  }
  const int side_a = orientation(c, d, a);
  const int side_b = orientation(c, d, b);
  if (side_a * side_b > 0) return;
  const auto height = [&](Point end) {
    return std::abs(((d.x - c.x) * (end.y - c.y)) - ((d.y - c.y) * (end.x - c.x))) + 0x1p-1000;
  };
  const double share = side_a == 0   ? 0
                       : side_b == 0 ? 1
                       : side_c == 0 ? share_of(c)
                       : side_d == 0 ? share_of(d)
                                     : strictly_inside(height(a) / (height(a) + height(b)));
  contacts_.push_back({share, share});
}

void Crossings::add_stretch(Along from, Along to) {
  if (!stretches_.empty() && stretches_.back().first <= from && from <= stretches_.back().second) {
    stretches_.back().second = std::max(stretches_.back().second, to);
  } else {
    stretches_.emplace_back(from, to);
  }
}

void Crossings::hand_over(std::size_t shape, Visit visit) {
  for (const auto& [from, to] : stretches_) visit(shape, from, to);
  stretches_.clear();
}

}  // namespace geoshard::visits
