#include "geometry/validity/plain_area.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "geometry/members.hpp"
#include "geometry/orientation.hpp"

namespace geoshard {
namespace {

using Lanes = float __attribute__((vector_size(16)));
using Bits = std::int32_t __attribute__((vector_size(16)));
using TwoLanes = float __attribute__((vector_size(8)));

/// Up to here comparing all segments is faster than making boxes.
constexpr std::size_t few_segments = 6;

/// With more tests of groups than this for each point, a sweep is faster.
constexpr std::int64_t steps_per_point = 12;

Lanes least(Lanes a, Lanes b) { return a < b ? a : b; }
Lanes greatest(Lanes a, Lanes b) { return a > b ? a : b; }

unsigned joined(Bits bits) {
  bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1);
  return bits[0] | bits[1];
}

/// Lane i of the result is `choose` over the lanes of the i-th argument.
template <class Choose>
Lanes across(Lanes a, Lanes b, Lanes c, Lanes d, const Choose& choose) {
  const auto of_pairs = [&](Lanes first, Lanes second) {
    return choose(__builtin_shufflevector(first, second, 0, 2, 4, 6),
                  __builtin_shufflevector(first, second, 1, 3, 5, 7));
  };
  return of_pairs(of_pairs(a, b), of_pairs(c, d));
}

/// Bit 4 i + j is set if box i of the first group meets box j of the second.
[[gnu::always_inline]] inline unsigned meeting_boxes(const auto& a, const auto& b) {
  Bits hits{};
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    hits |= (a.min_x[i] <= b.max_x) & (b.min_x <= a.max_x[i]) & (a.min_y[i] <= b.max_y) &
            (b.min_y <= a.max_y[i]) & (Bits{1, 2, 4, 8} << (4 * i));
  }
  return joined(hits);
}

/// The same within one group, for the boxes that are not neighbours.
unsigned meeting_boxes(const auto& group) {
  const auto first = [](Lanes lanes) { return __builtin_shufflevector(lanes, lanes, 0, 0, 1, 1); };
  const auto second = [](Lanes lanes) { return __builtin_shufflevector(lanes, lanes, 2, 3, 3, 3); };
  return joined((first(group.min_x) <= second(group.max_x)) &
                (second(group.min_x) <= first(group.max_x)) &
                (first(group.min_y) <= second(group.max_y)) &
                (second(group.min_y) <= first(group.max_y)) & Bits{1 << 2, 1 << 3, 1 << 7, 0});
}

bool segments_meet(const Point* a, const Point* b) {
  if (orientation(a[0], a[1], b[0]) * orientation(a[0], a[1], b[1]) > 0) return false;
  return orientation(b[0], b[1], a[0]) * orientation(b[0], b[1], a[1]) <= 0 &&
         boxes_meet(box_of(a[0], a[1]), box_of(b[0], b[1]));
}

/// Neighbours need no test: where a ring turns back on itself, the next segment or the one before
/// meets it too. Only a triangle has no such segment.
bool is_short_ring_simple(std::span<const Point> ring) {
  const std::size_t segments = ring.size() - 1;
  if (segments == 3) return orientation(ring[0], ring[1], ring[2]) != 0;
  for (std::size_t j = 2; j < segments; ++j) {
    const Box box = box_of(ring[j], ring[j + 1]);
    for (std::size_t i = j + 1 == segments ? 1 : 0; i + 1 < j; ++i) {
      if (boxes_meet(box, box_of(ring[i], ring[i + 1])) && segments_meet(&ring[i], &ring[j])) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

bool PlainAreaProof::holds(GeometryView geometry, std::size_t begin, std::size_t end) {
  const std::size_t points = geometry.parts()[end - 1].end - begin_of_part(geometry, begin);
  if (points <= few_segments + 1) return is_short_ring_simple(geometry.points_of(begin));
  const Box box = geometry.box();
  if (!(box.width() + box.height() < std::numeric_limits<float>::max())) return false;

  origin_ = geometry.points_of(begin)[0];
  steps_left_ = steps_per_point * static_cast<std::int64_t>(points);
  rings_.clear();
  levels_.clear();
  used_groups_ = 0;
  std::uint32_t shell = 0;
  for (std::size_t part = begin; part < end; ++part) {
    if (geometry.parts()[part].kind == Part::Kind::shell) shell = rings_.size();
    add_ring(geometry.points_of(part), shell);
    if (!is_simple(rings_.back())) return false;
  }
  return rings_.size() == 1 || rings_are_apart_and_nest();
}

void PlainAreaProof::add_ring(std::span<const Point> points, std::uint32_t shell) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  constexpr Lanes far = {infinity, infinity, infinity, infinity};
  constexpr Group nothing = {far, far, -far, -far};
  const auto segments = static_cast<std::uint32_t>(points.size() - 1);
  std::uint32_t count = (segments + 3) / 4;
  // Each level is filled up to a multiple of four groups.
  const std::size_t most_groups = used_groups_ + count + count / 3 + 4 * std::bit_width(count) + 4;
  if (groups_.size() < most_groups) groups_.resize(most_groups);
  Ring& ring = rings_.emplace_back(
      Ring{points.data(), segments, shell, static_cast<std::uint32_t>(levels_.size()), 0});

  const auto rounded = [first = points.data(), origin = std::bit_cast<PackedXy>(origin_),
                        segments](std::uint32_t i) {
    const auto point = load<PackedXy>(reinterpret_cast<const char*>(first + std::min(i, segments)));
    return __builtin_convertvector(point - origin, TwoLanes);
  };
  const auto two_from = [&](std::uint32_t i) -> Lanes {
    return __builtin_shufflevector(rounded(i), rounded(i + 1), 0, 1, 2, 3);
  };
  Group* level = &groups_[used_groups_];
  Lanes next = two_from(0);
  for (std::uint32_t i = 0; i < count; ++i) {
    const Lanes first = next;
    const Lanes middle = two_from(4 * i + 2);
    next = two_from(4 * i + 4);
    const Lanes second = __builtin_shufflevector(first, middle, 2, 3, 4, 5);
    const Lanes last = __builtin_shufflevector(middle, next, 2, 3, 4, 5);
    const auto xs = [](Lanes a, Lanes b) { return __builtin_shufflevector(a, b, 0, 2, 4, 6); };
    const auto ys = [](Lanes a, Lanes b) { return __builtin_shufflevector(a, b, 1, 3, 5, 7); };
    const Lanes low[] = {least(first, second), least(middle, last)};
    const Lanes high[] = {greatest(first, second), greatest(middle, last)};
    level[i] = {xs(low[0], low[1]), ys(low[0], low[1]), xs(high[0], high[1]), ys(high[0], high[1])};
  }
  const Bits unused = Bits{0, 1, 2, 3} >= static_cast<int>(segments - 4 * (count - 1));
  Group& last = level[count - 1];
  last = {unused ? far : last.min_x, unused ? far : last.min_y, unused ? -far : last.max_x,
          unused ? -far : last.max_y};

  for (;; ++ring.top_level) {
    levels_.push_back(used_groups_);
    if (count == 1) break;
    std::fill_n(level + count, 3, nothing);
    count = (count + 3) / 4;
    used_groups_ += 4 * count;
    const Group* below = std::exchange(level, &groups_[used_groups_]);
    for (std::uint32_t i = 0; i < count; ++i, below += 4) {
      const auto around = [&](Lanes Group::* side, const auto& choose) {
        return across(below[0].*side, below[1].*side, below[2].*side, below[3].*side, choose);
      };
      const auto lower = [](Lanes a, Lanes b) { return least(a, b); };
      const auto higher = [](Lanes a, Lanes b) { return greatest(a, b); };
      level[i] = {around(&Group::min_x, lower), around(&Group::min_y, lower),
                  around(&Group::max_x, higher), around(&Group::max_y, higher)};
    }
  }
  ++used_groups_;
}

/// Each level compares a group with itself and with the next, but no box with its neighbour, which
/// it always meets. What lies under two neighbours is thus compared on the level below.
bool PlainAreaProof::is_simple(const Ring& ring) {
  if (ring.segments <= few_segments) return is_short_ring_simple({ring.points, ring.segments + 1});
  constexpr unsigned neighbours = 1U << (4 * 3 + 0);
  std::uint32_t count = ring.segments;
  for (std::uint32_t level = 0; level <= ring.top_level; ++level) {
    count = (count + 3) / 4;
    const Group* const groups = &group(ring, {level, 0});
    for (std::uint32_t i = 0; i < count; ++i) {
      const unsigned within = meeting_boxes(groups[i]);
      const unsigned ahead =
          i + 1 < count ? meeting_boxes(groups[i], groups[i + 1]) & ~neighbours : 0;
      if ((within | ahead) == 0) continue;
      if (!hits_are_apart(within, ring, {level, i}, ring, {level, i}) ||
          !hits_are_apart(ahead, ring, {level, i}, ring, {level, i + 1})) {
        return false;
      }
    }
  }
  return true;
}

bool PlainAreaProof::are_apart(const Ring& a, Node in_a, const Ring& b, Node in_b) {
  if (in_a.level < in_b.level) return are_apart(b, in_b, a, in_a);
  if (--steps_left_ < 0) return false;
  const unsigned hits = meeting_boxes(group(a, in_a), group(b, in_b));
  if (in_a.level == in_b.level) return hits_are_apart(hits, a, in_a, b, in_b);
  for (std::uint32_t i = 0; i < 4; ++i) {
    if ((hits >> (4 * i)) % 16 != 0 && !are_apart(a, {in_a.level - 1, 4 * in_a.index + i}, b, in_b))
      return false;
  }
  return true;
}

/// Of two groups on one level.
inline bool PlainAreaProof::hits_are_apart(unsigned hits, const Ring& a, Node in_a, const Ring& b,
                                           Node in_b) {
  for (; hits != 0; hits &= hits - 1) {
    const unsigned hit = std::countr_zero(hits);
    const std::uint32_t i = 4 * in_a.index + hit / 4;
    const std::uint32_t j = 4 * in_b.index + hit % 4;
    if (in_a.level > 0) {
      if (!are_apart(a, {in_a.level - 1, i}, b, {in_b.level - 1, j})) return false;
    } else if (&a != &b || j - i + 1 != a.segments) {
      --steps_left_;
      if (segments_meet(a.points + i, b.points + j)) return false;
    }
  }
  return true;
}

bool PlainAreaProof::rings_are_apart_and_nest() {
  std::vector<Point> starts;
  starts.reserve(rings_.size());
  for (const Ring& ring : rings_) starts.push_back(ring.points[0]);
  const std::vector<std::uint32_t> order = spatial_order(starts);
  ring_tree_.clear();
  for (const std::uint32_t i : order) {
    ring_tree_.add_leaf(box_around({rings_[i].points, rings_[i].segments}));
  }
  ring_tree_.finish();

  for (std::uint32_t leaf = 0; leaf < order.size(); ++leaf) {
    const Ring& ring = rings_[order[leaf]];
    const Box& box = ring_tree_.box({0, leaf});
    int other_polygons_around = 0;
    bool in_own_shell = ring.shell == order[leaf];
    const bool failed = ring_tree_.search(box, [&](std::uint32_t other_leaf) {
      const Ring& other = rings_[order[other_leaf]];
      const Node top = {other.top_level, 0};
      if (other_leaf < leaf && !are_apart(ring, {ring.top_level, 0}, other, top)) return true;
      if (other_leaf == leaf || !box_covers(ring_tree_.box({0, other_leaf}), box) ||
          !surrounds(other, top, ring.points[0])) {
        return steps_left_ < 0;
      }
      const bool is_shell = other.shell == order[other_leaf];
      if (other.shell == ring.shell) {
        in_own_shell = true;
        return !is_shell;
      }
      other_polygons_around += is_shell ? 1 : -1;
      return false;
    });
    if (failed || !in_own_shell || other_polygons_around != 0) return false;
  }
  return true;
}

/// Whether an odd number of the segments under the node cross the ray towards greater x.
bool PlainAreaProof::surrounds(const Ring& ring, Node node, Point point) {
  --steps_left_;
  const Group& boxes = group(ring, node);
  const auto x = static_cast<float>(point.x - origin_.x);
  const auto y = static_cast<float>(point.y - origin_.y);
  unsigned hits =
      joined((boxes.min_y <= y) & (y <= boxes.max_y) & (x <= boxes.max_x) & Bits{1, 2, 4, 8});
  bool odd = false;
  for (; hits != 0; hits &= hits - 1) {
    const std::uint32_t i = 4 * node.index + std::countr_zero(hits);
    odd ^= node.level > 0 ? surrounds(ring, {node.level - 1, i}, point)
                          : crosses_ray(ring.points[i], ring.points[i + 1], point);
  }
  return odd;
}

}  // namespace geoshard
