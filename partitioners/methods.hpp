#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "geoshard/partitioner.hpp"

namespace geoshard {

/// Takes a sample that it may reorder, an extent that is not empty and at least one cell.
using PartitionMethod = std::unique_ptr<Partition>(std::span<SamplePoint> sample, const Box& extent,
                                                   std::uint32_t target_cells);

/// Equal rectangles, whatever the sample.
PartitionMethod grid_partition;

/// The heaviest cell is cut into four equal quadrants, again and again.
PartitionMethod quadtree_partition;

/// Cuts at the weighted median, along x and y in turn.
PartitionMethod kdb_partition;

/// Vertical slices of equal weight, each cut into tiles of equal weight.
PartitionMethod str_partition;

/// Cuts at the weighted median, across the longer side.
PartitionMethod bsp_partition;

/// The same with the sides measured in these units.
std::unique_ptr<Partition> scaled_bsp_partition(std::span<SamplePoint> sample, const Box& extent,
                                                std::uint32_t target_cells, double unit_width,
                                                double unit_height);

/// Stretches of equal weight along a Hilbert curve.
PartitionMethod hilbert_partition;

/// Stretches of equal weight along a Z-order curve.
PartitionMethod z_order_partition;

}  // namespace geoshard
