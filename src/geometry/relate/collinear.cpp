#include "geometry/relate/collinear.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "geometry/members.hpp"
#include "geometry/orientation.hpp"

namespace geoshard {
namespace {

struct Frame {
  Box window;
  double Point::* along;
  double Point::* across;
};

/// The segments that run roughly along one axis, each as a box of slopes and intercepts.
class Lines {
 public:
  Lines(const SegmentTree& segments, const Frame& frame) {
    const Point origin{frame.window.min_x, frame.window.min_y};
    std::vector<Box> boxes;
    std::vector<Point> centres;
    segments.search_ids(frame.window, [&](SegmentId id) {
      const Point from = segments.points_of(id)[0];
      const Point to = segments.points_of(id)[1];
      const double run = to.*frame.along - from.*frame.along;
      const double slope = (to.*frame.across - from.*frame.across) / run;
      if (!(std::abs(slope) <= 2)) return false;
      const double reach = from.*frame.along - origin.*frame.along;
      const double intercept = from.*frame.across - origin.*frame.across - slope * reach;
      const double blur = 0x1p-48 * (std::abs(from.x) + std::abs(from.y) + std::abs(run) +
                                     std::abs(origin.x) + std::abs(origin.y)) +
                          0x1p-1000;
      const double slope_blur = std::min(blur / std::abs(run), 4.0);
      const double intercept_blur = blur + slope_blur * (std::abs(reach) + std::abs(run));
      boxes.push_back({slope - slope_blur, intercept - intercept_blur, slope + slope_blur,
                       intercept + intercept_blur});
      centres.push_back({slope, intercept});
      ids_.push_back(id);
      return false;
    });
    order_ = spatial_order(centres);
    for (const std::uint32_t i : order_) tree_.add_leaf(boxes[i]);
    tree_.finish();
  }

  const BoxTree& tree() const { return tree_; }
  SegmentId id_of(std::uint32_t leaf) const { return ids_[order_[leaf]]; }

 private:
  std::vector<SegmentId> ids_;
  std::vector<std::uint32_t> order_;
  BoxTree tree_;
};

/// Tells for one segment after another whether some lines cover it.
class Cover {
 public:
  explicit Cover(Shape& lines) : lines_(lines) {}

  bool holds(Point from, Point to) {
    if (follows_latest(from, to)) return true;
    const double Point::* const axis = from.x != to.x ? &Point::x : &Point::y;
    pieces_.clear();
    const SegmentTree& tree = lines_.segments();
    const bool has_equal = tree.search_ids(box_of(from, to), [&](SegmentId id) {
      const Point* const ends = tree.points_of(id);
      if (orientation(from, to, ends[0]) != 0 || orientation(from, to, ends[1]) != 0) return false;
      pieces_.emplace_back(std::minmax(ends[0].*axis, ends[1].*axis));
      return take_if_equal(id, from, to);
    });
    if (has_equal) return true;
    std::ranges::sort(pieces_);
    double reached = std::min(from.*axis, to.*axis);
    for (const auto& [low, high] : pieces_) {
      if (low <= reached) reached = std::max(reached, high);
    }
    return reached >= std::max(from.*axis, to.*axis);
  }

 private:
  /// A stretch that was copied from the lines needs no search, which in a tangle meets most of
  /// them.
  bool follows_latest(Point from, Point to) {
    if (!latest_) return false;
    const auto [index, part] = *latest_;
    const GeometryView view = lines_.view();
    return (index + 2 < view.parts()[part].end && take_if_equal({index + 1, part}, from, to)) ||
           (index > begin_of_part(view, part) && take_if_equal({index - 1, part}, from, to));
  }

  bool take_if_equal(SegmentId id, Point from, Point to) {
    const Point* const ends = lines_.segments().points_of(id);
    if (!(ends[0] == from && ends[1] == to) && !(ends[0] == to && ends[1] == from)) return false;
    latest_ = id;
    return true;
  }

  Shape& lines_;
  std::optional<SegmentId> latest_;
  std::vector<std::pair<double, double>> pieces_;
};

}  // namespace

void search_collinear(const SegmentTree& a, const SegmentTree& b,
                      FunctionRef<bool(SegmentId, SegmentId)> visit) {
  const Box window = common_box(a.box(), b.box());
  for (const Frame& frame : {Frame{window, &Point::x, &Point::y}, {window, &Point::y, &Point::x}}) {
    const Lines of_a(a, frame);
    const Lines of_b(b, frame);
    const auto visit_leaves = [&](std::uint32_t leaf_a, std::uint32_t leaf_b) {
      return visit(of_a.id_of(leaf_a), of_b.id_of(leaf_b));
    };
    if (of_a.tree().search_pairs(of_b.tree(), visit_leaves, [](auto, auto) { return false; }))
      return;
  }
}

bool can_search_collinear(const SegmentTree& a, const SegmentTree& b) {
  constexpr Box moderate = {-1e300, -1e300, 1e300, 1e300};
  return box_covers(moderate, a.box()) && box_covers(moderate, b.box());
}

bool segments_lie_on(Shape& shape, Shape& lines) {
  if (!box_covers(lines.box(), shape.box())) return false;
  Cover cover(lines);
  return !shape.segments().search(shape.box(), [&](Point from, Point to, std::uint32_t) {
    return from != to && !cover.holds(from, to);
  });
}

}  // namespace geoshard
