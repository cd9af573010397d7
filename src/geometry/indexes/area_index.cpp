#include "geometry/indexes/area_index.hpp"

#include <bit>
#include <cmath>

#include "geometry/orientation.hpp"

namespace geoshard {
namespace {

/// Up to here a scan is as fast as any index.
constexpr std::size_t few_points = 24;

/// The first grid comes with this lookup, and a finer one whenever their number has doubled.
constexpr std::uint64_t lookups_before_grid = 256;

/// No more bytes than the coordinates take.
constexpr std::uint64_t most_cells_per_point = sizeof(Point);

/// Counts the segments that cross the ray from a point towards greater x.
class Ray {
 public:
  explicit Ray(Point origin) : origin_(origin) {}

  Location location() const {
    if (on_boundary_) return Location::boundary;
    return odd_ ? Location::interior : Location::exterior;
  }

  void count(std::span<const Point> path) {
    for (std::size_t i = 1; i < path.size(); ++i) {
      const Point from = path[i - 1];
      const Point to = path[i];
      if (!reaches(box_of(from, to))) continue;
      const int side = orientation(from, to, origin_);
      if (side == 0 && std::min(from.x, to.x) <= origin_.x) on_boundary_ = true;
      if ((side > 0) == (to.y > from.y)) count_path_ahead(from, to);
    }
  }

  void count(GeometryView area, const SegmentTree& tree, BoxTree::Node node) {
    const BoxTree& boxes = tree.boxes();
    const Point* const points = area.points().data();
    if (boxes.box(node).min_x > origin_.x) {
      const BoxTree::Range leaves = boxes.leaves(node);
      const Chain& first = tree.chain(leaves.begin);
      const Chain& last = tree.chain(leaves.end - 1);
      count_path_ahead(points[first.begin], points[last.end]);
      // Whole rings in between are crossed an even number of times. The first ring ends, and the
      // last one begins, at its own first point.
      if (first.part != last.part) {
        count_path_ahead(area.points_of(first.part)[0], area.points_of(last.part)[0]);
      }
    } else if (node.level == 0) {
      const Chain& chain = tree.chain(node.index);
      count({points + chain.begin, points + chain.end + 1});
    } else {
      const BoxTree::Range range = boxes.children(node);
      for (BoxTree::Node child{node.level - 1, range.begin}; child.index < range.end;
           ++child.index) {
        if (reaches(boxes.box(child))) count(area, tree, child);
      }
    }
  }

 private:
  bool reaches(const Box& box) const {
    return static_cast<bool>(int{box.min_y <= origin_.y} & int{origin_.y <= box.max_y} &
                             int{origin_.x <= box.max_x});
  }

  /// A path that stays ahead of the origin crosses the ray an odd number of times exactly if its
  /// ends lie on different sides.
  void count_path_ahead(Point from, Point to) {
    odd_ ^= (from.y > origin_.y) != (to.y > origin_.y);
  }

  Point origin_;
  bool odd_ = false;
  bool on_boundary_ = false;
};

}  // namespace

void AreaIndex::reset(GeometryView area) {
  area_ = area;
  box_ = area.box();
  lookups_ = 0;
  segments_.clear();
  cells_.clear();
  cells_per_side_ = 0;
}

Location AreaIndex::locate(Point point) {
  if (!box_.contains(point.x, point.y)) return Location::exterior;
  ++lookups_;
  if (area_.points().size() <= few_points || (lookups_ == 1 && segments_.empty())) {
    return locate_by_scan(point);
  }
  if (lookups_ < lookups_before_grid) return locate_by_tree(point);
  if (std::has_single_bit(lookups_)) make_grid();
  return locate_by_grid(point);
}

Location AreaIndex::locate_by_scan(Point point) const {
  Ray ray(point);
  for (std::size_t part = 0; part < area_.parts().size(); ++part) ray.count(area_.points_of(part));
  return ray.location();
}

Location AreaIndex::locate_by_tree(Point point) {
  const SegmentTree& tree = segments();
  Ray ray(point);
  ray.count(area_, tree, tree.boxes().root());
  return ray.location();
}

Location AreaIndex::locate_by_grid(Point point) {
  const double column = (point.x - box_.min_x) * cells_per_unit_.x;
  const double row = (point.y - box_.min_y) * cells_per_unit_.y;
  if (!(column < cells_per_side_ && row < cells_per_side_)) return locate_by_tree(point);
  const auto x = static_cast<std::uint32_t>(column);
  const auto y = static_cast<std::uint32_t>(row);
  const Box bounds{box_.min_x + x * cell_size_.x, box_.min_y + y * cell_size_.y,
                   box_.min_x + (x + 1) * cell_size_.x, box_.min_y + (y + 1) * cell_size_.y};
  Cell& cell = cells_[std::size_t{y} * cells_per_side_ + x];
  // Rounding may have named a neighbour of the point's cell.
  if (cell == Cell::near_boundary || !bounds.contains(point.x, point.y)) {
    return locate_by_tree(point);
  }
  if (cell != Cell::unknown) return cell == Cell::inside ? Location::interior : Location::exterior;

  const Location location = locate_by_tree(point);
  if (segments_.search(bounds, [](Point, Point, std::uint32_t) { return true; })) {
    cell = Cell::near_boundary;
  } else {
    cell = location == Location::interior ? Cell::inside : Cell::outside;
  }
  return location;
}

void AreaIndex::make_grid() {
  // With fewer cells than lookups, filling them in never costs much more than having no grid.
  const std::uint64_t cells = std::min(lookups_ / 2, most_cells_per_point * area_.points().size());
  const auto side = static_cast<std::uint32_t>(std::sqrt(static_cast<double>(cells)));
  if (side == cells_per_side_) return;
  cells_per_side_ = side;
  cells_.assign(std::size_t{side} * side, Cell::unknown);
  cell_size_ = {box_.width() / side, box_.height() / side};
  cells_per_unit_ = {side / box_.width(), side / box_.height()};
}

}  // namespace geoshard
