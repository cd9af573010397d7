#include "jobs/visits/crossings.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>

#include "geometry/globe/antimeridian.hpp"
#include "geometry/orientation.hpp"
#include "movement/zones/margin.hpp"

namespace geoshard::visits {
namespace {

/// So many steps share one look-up among the shapes.
constexpr std::size_t steps_at_once = 16;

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
  std::array<Box, steps_at_once> room;
  for (std::size_t first = 0; first == 0 || first + 1 < fixes.size(); first += steps_at_once) {
    const FixRange range{first, std::min(first + steps_at_once, fixes.size() - 1)};
    const auto step = [range](std::size_t i) {
      return FixRange{range.first + i, std::min(range.first + i + 1, range.last)};
    };
    const std::span windows = std::span(room).first(std::max<std::size_t>(range.size() - 1, 1));
    Box whole;
    for (std::size_t i = 0; i < windows.size(); ++i)
      whole.expand(windows[i] = box_of(fixes[step(i).first].place, fixes[step(i).last].place));
    if (margin_m_ > 0) {
      const Point reach = reach_from(whole, margin_m_);
      whole = grown(whole, reach);
      for (Box& window : windows) window = grown(window, reach);
    }
    if (may_leave_map(whole) || is_on_seam(whole)) {
      for (std::size_t i = 0; i < windows.size(); ++i) find_across_seam(step(i), visit);
      continue;
    }
    index_.search(whole, [&](std::size_t number, Shape& shape) {
      std::uint32_t near = 0;
      for (std::size_t i = 0; i < windows.size(); ++i)
        near |= std::uint32_t{boxes_meet(windows[i], shape.box())} << i;
      if (near == 0) return;
      const std::size_t begin = std::countr_zero(near);
      const std::size_t end = std::bit_width(near);
      shape_ = &shape;
      find_in_range({step(begin).first, step(end - 1).last}, windows.subspan(begin, end - begin));
      hand_over(number, visit);
    });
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
    const Box window = grown(box_of(from, to), reach);
    index_.search(window, [&](std::size_t number, Shape& shape) {
      shape_ = &shape;
      location_ = location_of(from);
      find_in_step(step, from, to, window);
      hand_over(number, visit);
    });
  });
}

Location Crossings::location_of(Point place) const {
  return shape_->dimension() == 2 ? shape_->locate(place) : Location::exterior;
}

/// Each window holds what is within the margin of a step.
void Crossings::find_in_range(FixRange range, std::span<const Box> windows) {
  location_ = location_of(fixes_[range.first].place);
  if (windows.size() > steps_at_once / 2) {
    Box whole;
    for (const Box& window : windows) whole.expand(window);
    if (!search_edges(*shape_, whole, [](Point /*from*/, Point /*to*/) { return true; })) {
      if (location_ != Location::exterior) add_stretch({range.first}, {range.last});
      return;
    }
  }
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const FixRange step{range.first + i, std::min(range.first + i + 1, range.last)};
    find_in_step(step, fixes_[step.first].place, fixes_[step.last].place, windows[i]);
  }
}

void Crossings::find_in_step(FixRange step, Point a, Point b, const Box& window) {
  parts_.clear();
  if (shape_->dimension() == 2) find_in_area(a, b);
  const auto is_whole = [this] {
    return !parts_.empty() && parts_.back().from == 0 && parts_.back().to == 1;
  };
  if (margin_m_ > 0 && !is_whole()) {
    search_edges(*shape_, window, [&](Point c, Point d) {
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

/// Between two contacts with the border, a step is wholly inside or outside. Where all are plain
/// crossings the two alternate.
void Crossings::find_in_area(Point a, Point b) {
  contacts_.clear();
  bool alternates = true;
  if (a != b) {
    search_edges(*shape_, box_of(a, b), [&](Point c, Point d) {
      alternates = add_contact(a, b, c, d) && alternates;
      return false;
    });
  }
  if (contacts_.size() > 1) std::ranges::sort(contacts_, {}, &Shares::from);
  const Location start = location_;
  double reached = 0;
  const auto add_gap = [&](double until, Location known) {
    if (until <= reached) return;
    const double middle = (reached + until) / 2;
    if (!alternates && known == Location::boundary)
      known = shape_->locate({a.x + ((b.x - a.x) * middle), a.y + ((b.y - a.y) * middle)});
    if (known != Location::exterior) parts_.push_back({reached, until});
  };
  for (const Shares& contact : contacts_) {
    add_gap(contact.from, alternates ? location_ : reached == 0 ? start : Location::boundary);
    parts_.push_back(contact);
    reached = std::max(reached, contact.to);
    location_ = location_ == Location::exterior ? Location::interior : Location::exterior;
  }
  if (!alternates) location_ = shape_->locate(b);
  add_gap(1, location_);
}

/// A share is 0 or 1 only where that end lies on the edge. Returns false if they meet without
/// crossing plainly.
bool Crossings::add_contact(Point a, Point b, Point c, Point d) {
  const int side_c = orientation(a, b, c);
  const int side_d = orientation(a, b, d);
  if (side_c * side_d > 0) return true;
  const auto share_of = [&](Point vertex) {
    const auto axis = std::abs(b.x - a.x) >= std::abs(b.y - a.y) ? &Point::x : &Point::y;
    const double forwards = b.*axis > a.*axis ? 1 : -1;
    if ((vertex.*axis - a.*axis) * forwards <= 0) return 0.0;
    if ((vertex.*axis - b.*axis) * forwards >= 0) return 1.0;
    return strictly_inside((vertex.*axis - a.*axis) / (b.*axis - a.*axis));
  };
  if (side_c == 0 && side_d == 0) {
    contacts_.push_back({std::min(share_of(c), share_of(d)), std::max(share_of(c), share_of(d))});
    return false;
  }
  const Point on_line = side_c == 0 ? c : d;
  if (precedes(d, c)) std::swap(c, d);  // Neighbours get the same share for an edge of both.
  const int side_a = orientation(c, d, a);
  const int side_b = orientation(c, d, b);
  if (side_a * side_b > 0) return true;
  const auto height = [&](Point end) {
    return std::abs(((d.x - c.x) * (end.y - c.y)) - ((d.y - c.y) * (end.x - c.x))) + 0x1p-1000;
  };
  const double share = side_a == 0   ? 0
                       : side_b == 0 ? 1
                       : side_c * side_d == 0
                           ? share_of(on_line)
                           : strictly_inside(height(a) / (height(a) + height(b)));
  contacts_.push_back({share, share});
  return side_a * side_b * side_c * side_d != 0;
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
