#include "partitioners/cut_tree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace geoshard {
namespace {

double SamplePoint::* coordinate_on(Axis axis) {
  return axis == Axis::x ? &SamplePoint::x : &SamplePoint::y;
}

}  // namespace

double Region::weight() const {
  double sum = 0;
  for (const SamplePoint& point : points) sum += point.weight;
  return sum;
}

bool Region::divisible() const {
  return std::ranges::any_of(points, [this](const SamplePoint& point) {
    return point.x != points.front().x || point.y != points.front().y;
  });
}

std::uint32_t CutTree::cell_of(double x, double y) const {
  const double coordinates[] = {x, y};
  const Node* node = nodes_.data();
  while (node->lower != 0) {
    node = &nodes_[node->lower + (coordinates[static_cast<int>(node->axis)] >= node->at ? 1 : 0)];
  }
  return node->cell;
}

void CutTree::cells_of(const Box& box, std::vector<std::uint32_t>& cells) const {
  const std::size_t before = cells.size();
  collect(0, box, cells);
  if (cells.size() - before < 2) return;
  // Several leaves may form one cell.
  std::sort(cells.begin() + before, cells.end());
  cells.erase(std::unique(cells.begin() + before, cells.end()), cells.end());
}

void CutTree::collect(std::uint32_t node, const Box& box, std::vector<std::uint32_t>& cells) const {
  const double least[] = {box.min_x, box.min_y};
  const double greatest[] = {box.max_x, box.max_y};
  while (nodes_[node].lower != 0) {
    const Node& line = nodes_[node];
    const int axis = static_cast<int>(line.axis);
    const bool below = least[axis] < line.at;
    const bool above = greatest[axis] >= line.at;
    if (below == above) collect(line.lower, box, cells);
    node = line.lower + (above ? 1 : 0);
  }
  cells.push_back(nodes_[node].cell);
}

std::array<Region, 2> CutTree::cut(const Region& region, Axis axis, double at) {
  const auto first_child = static_cast<std::uint32_t>(nodes_.size());
  nodes_[region.node] = {.at = at, .lower = first_child, .axis = axis};
  nodes_.resize(nodes_.size() + 2);

  const auto above = std::ranges::partition(
      region.points, [at](double value) { return value < at; }, coordinate_on(axis));
  Region lower{first_child, region.box, region.points.first(region.points.size() - above.size())};
  Region upper{first_child + 1, region.box, region.points.last(above.size())};
  (axis == Axis::x ? lower.box.max_x : lower.box.max_y) = at;
  (axis == Axis::x ? upper.box.min_x : upper.box.min_y) = at;
  return {lower, upper};
}

std::optional<std::array<Region, 2>> CutTree::cut_by_weight(const Region& region, Axis axis,
                                                            double share) {
  const auto coordinate = coordinate_on(axis);
  std::ranges::sort(region.points, {}, coordinate);
  double missing = region.weight() * share;
  std::optional<double> best;
  double least_error = 0;
  for (std::size_t i = 1; i < region.points.size(); ++i) {
    missing -= region.points[i - 1].weight;
    const double below = region.points[i - 1].*coordinate;
    const double above = region.points[i].*coordinate;
    if (below == above) continue;
    if (best && std::abs(missing) >= least_error) break;
    const double halfway = std::midpoint(below, above);
    best = halfway > below ? halfway : above;
    least_error = std::abs(missing);
  }
  if (!best) return std::nullopt;
  return cut(region, axis, *best);
}

std::array<Region, 4> CutTree::quarter(const Region& region) {
  const double middle_x = std::midpoint(region.box.min_x, region.box.max_x);
  const auto [bottom, top] =
      cut(region, Axis::y, std::midpoint(region.box.min_y, region.box.max_y));
  const auto [bottom_left, bottom_right] = cut(bottom, Axis::x, middle_x);
  const auto [top_left, top_right] = cut(top, Axis::x, middle_x);
  return {bottom_left, bottom_right, top_left, top_right};
}

void CutTree::bisect(const Region& region, std::uint32_t cells, AxisChoice choose, int depth) {
  if (cells < 2 || !region.divisible()) {
    make_cell(region);
    return;
  }
  const std::uint32_t lower_cells = cells / 2;
  const double share = static_cast<double>(lower_cells) / cells;
  const Axis axis = choose(region.box, depth);
  auto sides = cut_by_weight(region, axis, share);
  if (!sides) sides = cut_by_weight(region, axis == Axis::x ? Axis::y : Axis::x, share);
  bisect(sides->front(), lower_cells, choose, depth + 1);
  bisect(sides->back(), cells - lower_cells, choose, depth + 1);
}

}  // namespace geoshard
