#include "geometry/relate/contacts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "geometry/members.hpp"
#include "geometry/orientation.hpp"
#include "geometry/relate/collinear.hpp"
#include "geometry/relate/crossing.hpp"

namespace geoshard {
namespace {

/// A bit for each segment of the chain whose box meets the window.
unsigned segments_near(const Point* points, const Chain& chain, const Box& window) {
  unsigned near = 0;
  for (std::uint32_t i = chain.begin; i < chain.end; ++i) {
    near |= unsigned{boxes_meet(box_of(points[i], points[i + 1]), window)} << (i - chain.begin);
  }
  return near;
}

/// Whether a few units in the last place of its coordinates could put the point on the line.
bool is_almost_on(const Point* segment, Point point) {
  const double dx = segment[1].x - segment[0].x;
  const double dy = segment[1].y - segment[0].y;
  const double reach = 0x1p-51 * (std::abs(dx * point.y) + std::abs(dy * point.x));
  const double distance = std::abs(dx * (point.y - segment[0].y) - dy * (point.x - segment[0].x));
  return distance < reach && std::isnormal(reach);
}

}  // namespace

void ContactFinder::Side::start(Shape& next) {
  shape = &next;
  tree = &next.segments();
  points = next.view().points().data();
  for (const auto [begin, end] : marked_) std::fill(&marks_[begin], &marks_[end], 0);
  marked_.clear();
  marks_.resize(std::max(marks_.size(), next.view().points().size() + Chain::most_segments));
}

void ContactFinder::Side::mark_shared(std::uint32_t begin, std::uint32_t end) {
  std::fill(&marks_[begin], &marks_[end], 1);
  marked_.push_back({begin, end});
}

bool ContactFinder::Side::is_shared(const Chain& chain) const {
  static_assert(Chain::most_segments == 8 && std::endian::native == std::endian::little);
  const std::uint64_t unmarked = load<std::uint64_t>(&marks_[chain.begin]) ^ 0x0101010101010101;
  return unmarked << (64 - 8 * (chain.end - chain.begin)) == 0;
}

bool ContactFinder::Side::is_in_latest_run(BoxTree::Node node) const {
  if (marked_.empty()) return false;
  const BoxTree::Range leaves = tree->boxes().leaves(node);
  const Chain& first = tree->chain(leaves.begin);
  const Chain& last = tree->chain(leaves.end - 1);
  return first.part == last.part && marked_.back().begin <= first.begin &&
         last.end <= marked_.back().end;
}

const Contacts& ContactFinder::find(Shape& a, Shape& b, Until until) {
  contacts_.crossing = contacts_.overlap = false;
  contacts_.nodes.clear();
  contacts_.bends.clear();
  if (!a.segments().search(b.box(), [](Point, Point, std::uint32_t) { return true; })) {
    return contacts_;
  }
  until_ = until;
  a_.start(a);
  b_.start(b);
  if (!search_by_boxes() && until == Until::complete) {
    if (!done()) search_for_overlap();
    for (Shape* const shape : {&a, &b}) {
      if (shape->dimension() == 1) search_at_ends_of(*shape);
    }
  }
  std::vector<Point>& nodes = contacts_.nodes;
  if (contacts_.crossing) nodes.clear();
  std::ranges::sort(nodes, precedes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  std::ranges::sort(contacts_.bends, precedes, &Bend::node);
  return contacts_;
}

/// False if it left off: because it was done, or because the shapes are tangled. Their crossings
/// then grow as the square of their points, and all but the first tell nothing.
bool ContactFinder::search_by_boxes() {
  std::size_t leaves_left =
      2 * (a_.shape->view().points().size() + b_.shape->view().points().size());
  const auto visit = [&](std::uint32_t in_a, std::uint32_t in_b) {
    if (a_.is_shared(a_.tree->chain(in_a)) && b_.is_shared(b_.tree->chain(in_b))) return false;
    compare_leaves(in_a, in_b);
    return done() ||
           (contacts_.crossing && --leaves_left == 0 && can_search_collinear(*a_.tree, *b_.tree));
  };
  const auto are_shared = [&](BoxTree::Node in_a, BoxTree::Node in_b) {
    return a_.is_in_latest_run(in_a) && b_.is_in_latest_run(in_b);
  };
  return !a_.tree->boxes().search_pairs(b_.tree->boxes(), visit, are_shared);
}

void ContactFinder::search_for_overlap() {
  search_collinear(*a_.tree, *b_.tree, [&](SegmentId in_a, SegmentId in_b) {
    compare_if_near(in_a, in_b);
    return done();
  });
}

void ContactFinder::search_at_ends_of(Shape& line) {
  const std::span<const Point> ends = line.lone_points();
  const Box common = common_box(a_.shape->box(), b_.shape->box());
  const Side& own = &line == a_.shape ? a_ : b_;
  const Side& other = &line == a_.shape ? b_ : a_;
  auto end = std::ranges::lower_bound(ends, common.min_x, {}, &Point::x);
  for (; end != ends.end() && end->x <= common.max_x; ++end) {
    other.tree->search_ids(box_of(*end), [&](SegmentId theirs) {
      if (!is_almost_on(other.points + theirs.index, *end)) return false;
      return own.tree->search_ids(box_of(*end), [&](SegmentId mine) {
        &own == &a_ ? compare_if_near(mine, theirs) : compare_if_near(theirs, mine);
        return false;
      });
    });
  }
}

void ContactFinder::compare_if_near(SegmentId segment_a, SegmentId segment_b) {
  const Point* const a = a_.points + segment_a.index;
  const Point* const b = b_.points + segment_b.index;
  if (boxes_meet(box_of(a[0], a[1]), box_of(b[0], b[1]))) compare_segments(segment_a, segment_b);
}

bool ContactFinder::done() const {
  if (until_ == Until::first_contact) return contacts_.any();
  return contacts_.crossing && (contacts_.overlap || until_ == Until::first_crossing);
}

void ContactFinder::compare_leaves(std::uint32_t leaf_a, std::uint32_t leaf_b) {
  const Chain& chain_a = a_.tree->chain(leaf_a);
  const Chain& chain_b = b_.tree->chain(leaf_b);
  unsigned near_a = segments_near(a_.points, chain_a, b_.tree->boxes().box({0, leaf_b}));
  for (; near_a != 0; near_a &= near_a - 1) {
    const std::uint32_t i = chain_a.begin + std::countr_zero(near_a);
    unsigned near_b = segments_near(b_.points, chain_b, box_of(a_.points[i], a_.points[i + 1]));
    for (; near_b != 0; near_b &= near_b - 1) {
      const std::uint32_t j = chain_b.begin + std::countr_zero(near_b);
      // Where only shared segments meet, the shapes do not part, so there is nothing to learn.
      if (a_.is_shared(i) && b_.is_shared(j)) continue;
      compare_segments({i, chain_a.part}, {j, chain_b.part});
    }
  }
}

void ContactFinder::compare_segments(SegmentId segment_a, SegmentId segment_b) {
  const Point* const a = a_.points + segment_a.index;
  const Point* const b = b_.points + segment_b.index;
  if (a[0] == a[1] || b[0] == b[1]) return;
  if ((a[0] == b[0] && a[1] == b[1]) || (a[0] == b[1] && a[1] == b[0])) {
    follow_shared_run(segment_a, segment_b, a[0] == b[1]);
    return;
  }
  const int b0_side = orientation(a[0], a[1], b[0]);
  const int b1_side = orientation(a[0], a[1], b[1]);
  if (b0_side == b1_side) {
    if (b0_side == 0) add_collinear(a, b);
    return;
  }
  const int a0_side = orientation(b[0], b[1], a[0]);
  const int a1_side = orientation(b[0], b[1], a[1]);
  if (a0_side == a1_side) return;
  if (a0_side == 0 || a1_side == 0) {
    add_node(a[a0_side == 0 ? 0 : 1]);
  } else if (b0_side == 0 || b1_side == 0) {
    add_node(b[b0_side == 0 ? 0 : 1]);
  } else if (is_almost_on(a, b[0]) || is_almost_on(a, b[1]) || is_almost_on(b, a[0]) ||
             is_almost_on(b, a[1])) {
    add_rounded_crossing(a, b);
  } else if (!contacts_.crossing) {
    add_crossing(a, b);
  }
}

void ContactFinder::follow_shared_run(SegmentId a, SegmentId b, bool reversed) {
  contacts_.overlap = true;
  // The points before and after a segment within its part.
  const auto room = [](const Side& side, SegmentId segment) {
    const GeometryView view = side.shape->view();
    return std::pair(segment.index - begin_of_part(view, segment.part),
                     view.parts()[segment.part].end - segment.index - 2);
  };
  const auto [a_before, a_after] = room(a_, a);
  auto [b_before, b_after] = room(b_, b);
  if (reversed) std::swap(b_before, b_after);

  const std::ptrdiff_t step = reversed ? -1 : 1;
  const Point* const from_a = a_.points + a.index;
  const Point* const from_b = b_.points + b.index + (reversed ? 1 : 0);
  const auto equal_at = [&](std::ptrdiff_t offset) {
    return from_a[offset] == from_b[offset * step];
  };
  std::uint32_t before = 0;
  std::uint32_t after = 0;
  while (before < std::min(a_before, b_before) && equal_at(-std::ptrdiff_t{before} - 1)) ++before;
  while (after < std::min(a_after, b_after) && equal_at(after + 2)) ++after;

  a_.mark_shared(a.index - before, a.index + after + 1);
  if (reversed) std::swap(before, after);
  b_.mark_shared(b.index - before, b.index + after + 1);
}

void ContactFinder::add_collinear(const Point* a, const Point* b) {
  const Box common = common_box(box_of(a[0], a[1]), box_of(b[0], b[1]));
  if (common.min_x < common.max_x || common.min_y < common.max_y) contacts_.overlap = true;
  for (const Point end : {a[0], a[1], b[0], b[1]}) {
    if (common.contains(end.x, end.y)) add_node(end);
  }
}

void ContactFinder::add_crossing(const Point* a, const Point* b) {
  // A hole that touches its shell here, or a line that ends here, makes the crossing a node.
  const Box common = common_box(box_of(a[0], a[1]), box_of(b[0], b[1]));
  const auto add_if_at_crossing = [&](Point vertex) {
    const bool at = common.contains(vertex.x, vertex.y) && orientation(a[0], a[1], vertex) == 0 &&
                    orientation(b[0], b[1], vertex) == 0;
    if (at) add_node(vertex);
    return at;
  };
  const auto visit = [&](Point from, Point to, std::uint32_t) {
    return add_if_at_crossing(from) || add_if_at_crossing(to);
  };
  contacts_.crossing = !a_.tree->search(common, visit) && !b_.tree->search(common, visit);
}

void ContactFinder::add_rounded_crossing(const Point* a, const Point* b) {
  const Point node = nearest_to_crossing(a[0], a[1], b[0], b[1]);
  for (const Point end_a : {a[0], a[1]}) {
    for (const Point end_b : {b[0], b[1]}) {
      if (end_a != node && end_b != node && orientation(node, end_a, end_b) == 0 &&
          precedes(node, end_a) == precedes(node, end_b)) {
        contacts_.overlap = true;
      }
    }
  }
  if (contacts_.crossing && node != a[0] && node != a[1] && node != b[0] && node != b[1]) return;
  add_node(node);
  contacts_.bends.insert(contacts_.bends.end(), {{node, a[0], a[1]}, {node, b[0], b[1]}});
}

void ContactFinder::add_node(Point node) {
  std::vector<Point>& nodes = contacts_.nodes;
  if (!contacts_.crossing && (nodes.empty() || nodes.back() != node)) nodes.push_back(node);
}

}  // namespace geoshard
