#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "geoshard/partitioner.hpp"

namespace geoshard {

enum class Axis : std::uint8_t { x, y };

/// A leaf of a CutTree that is being built, with the sampled points in it.
struct Region {
  std::uint32_t node = 0;
  Box box;  ///< Its part of the extent.
  std::span<SamplePoint> points;

  double weight() const;

  /// Whether a cut could separate its points.
  bool divisible() const;
};

/// The plane cut again and again by straight lines. A point on a line lies on its upper side.
class CutTree : public Partition {
 public:
  std::uint32_t cell_count() const override { return cell_count_; }
  std::uint32_t cell_of(double x, double y) const override;
  void cells_of(const Box& box, std::vector<std::uint32_t>& cells) const override;

  /// The lower and the upper side.
  std::array<Region, 2> cut(const Region& region, Axis axis, double at);

  /// Cuts halfway between two points, leaving as nearly as possible `share` of the weight below.
  /// Does nothing if the points do not differ on that axis.
  std::optional<std::array<Region, 2>> cut_by_weight(const Region& region, Axis axis, double share);

  /// Four equal parts. Bit 0 of the index is set on the right, bit 1 at the top.
  std::array<Region, 4> quarter(const Region& region);

  /// Makes up to `cells` cells of like weight, trying first the axis that `choose` picks.
  using AxisChoice = FunctionRef<Axis(const Box& box, int depth)>;
  void bisect(const Region& region, std::uint32_t cells, AxisChoice choose, int depth = 0);

  // Every leaf must end in one of these two.
  void make_cell(const Region& leaf) { nodes_[leaf.node].cell = cell_count_++; }
  void add_to_latest_cell(const Region& leaf) { nodes_[leaf.node].cell = cell_count_ - 1; }

 private:
  struct Node {
    double at = 0;
    std::uint32_t lower = 0;  // The upper child follows it; 0 in a leaf.
    std::uint32_t cell = 0;
    Axis axis = Axis::x;
  };

  void collect(std::uint32_t node, const Box& box, std::vector<std::uint32_t>& cells) const;

  std::vector<Node> nodes_{1};
  std::uint32_t cell_count_ = 0;
};

/// Quartering stops here: points that are still together are as good as equal.
constexpr int deepest_quadrant = 40;

}  // namespace geoshard
