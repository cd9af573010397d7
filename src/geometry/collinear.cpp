#include "geometry/collinear.hpp"

#include <cmath>
#include <vector>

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
  Lines(Shape& shape, const Frame& frame) {
    const Point origin{frame.window.min_x, frame.window.min_y};
    std::vector<Box> boxes;
    std::vector<Point> centres;
    shape.segments().search_ids(frame.window, [&](SegmentId id) {
      const Point from = shape.view().points()[id.index];
      const Point to = shape.view().points()[id.index + 1];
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

}  // namespace

void search_collinear(Shape& a, Shape& b, FunctionRef<bool(SegmentId, SegmentId)> visit) {
  const Box window = common_box(a.box(), b.box());
  for (const Frame& frame : {Frame{window, &Point::x, &Point::y}, {window, &Point::y, &Point::x}}) {
    const Lines of_a(a, frame);
    const Lines of_b(b, frame);
    const auto visit_leaves = [&](std::uint32_t leaf_a, std::uint32_t leaf_b) {
      return visit(of_a.id_of(leaf_a), of_b.id_of(leaf_b));
    };
    if (of_a.tree().search_pairs(of_b.tree(), visit_leaves, [](auto, auto) { return false; })) return;
  }
}

}  // namespace geoshard
