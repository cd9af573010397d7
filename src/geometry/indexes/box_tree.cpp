#include "geometry/indexes/box_tree.hpp"

#include <numeric>
#include <utility>

namespace geoshard {
namespace {

/// Halves the points along their longer side, again and again. The cuts fall on powers of two,
/// where a BoxTree's nodes end too.
void order_by_halving(std::span<std::uint32_t> order, std::span<const Point> points) {
  if (order.size() < 2) return;
  Box box;
  for (const std::uint32_t i : order) box.expand(points[i].x, points[i].y);
  const double Point::* const axis = box.width() > box.height() ? &Point::x : &Point::y;
  const std::size_t cut = std::bit_floor(order.size() - 1);
  std::ranges::nth_element(order, order.begin() + cut, {},
                           [&](std::uint32_t i) { return std::pair(points[i].*axis, i); });
  order_by_halving(order.first(cut), points);
  order_by_halving(order.subspan(cut), points);
}

}  // namespace

std::vector<std::uint32_t> spatial_order(std::span<const Point> points) {
  std::vector<std::uint32_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  order_by_halving(order, points);
  return order;
}

void BoxTree::finish() {
  top_level_ = 0;
  level_begin_[1] = static_cast<std::uint32_t>(boxes_.size());
  while (level_begin_[top_level_ + 1] - level_begin_[top_level_] > 1) {
    const std::uint32_t end = level_begin_[top_level_ + 1];
    for (std::uint32_t first = level_begin_[top_level_]; first < end; first += fan_out) {
      Box around = boxes_[first];
      for (std::uint32_t i = first + 1; i < std::min(first + fan_out, end); ++i) {
        around.expand(boxes_[i]);
      }
      boxes_.push_back(around);
    }
    ++top_level_;
    level_begin_[top_level_ + 1] = static_cast<std::uint32_t>(boxes_.size());
  }
  // A search tests a whole group of boxes, also past the end of a level.
  if (top_level_ > 0) boxes_.resize(boxes_.size() + fan_out - 2);
}

}  // namespace geoshard
