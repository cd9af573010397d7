#include "partitioners/cut_tree.hpp"
#include "partitioners/methods.hpp"

namespace geoshard {

std::unique_ptr<Partition> scaled_bsp_partition(std::span<SamplePoint> sample, const Box& extent,
                                                std::uint32_t target_cells, double unit_width,
                                                double unit_height) {
  auto tree = std::make_unique<CutTree>();
  tree->bisect({0, extent, sample}, target_cells, [&](const Box& box, int) {
    return box.width() * unit_height >= box.height() * unit_width ? Axis::x : Axis::y;
  });
  return tree;
}

std::unique_ptr<Partition> bsp_partition(std::span<SamplePoint> sample, const Box& extent,
                                         std::uint32_t target_cells) {
  return scaled_bsp_partition(sample, extent, target_cells, 1, 1);
}

}  // namespace geoshard
