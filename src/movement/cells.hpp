#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/job.hpp"
#include "geoshard/partitioner.hpp"
#include "partitioners/time.hpp"

namespace geoshard {

/// Space and time cut into cells, each one tile during one slab, and the rank that works on each.
struct SpaceTimeCells {
  TimeSlabs slabs;
  std::unique_ptr<Partition> tiles;  ///< Null if space is left whole.
  std::uint32_t tile_count = 1;
  std::vector<int> ranks;

  std::uint32_t cell(std::uint32_t slab, std::uint32_t tile) const {
    return (slab * tile_count) + tile;
  }
  std::uint32_t tile_of(double x, double y) const { return tiles ? tiles->cell_of(x, y) : 0; }

  /// Replaces `found` by the tiles that may hold a point of the box.
  void tiles_of(const Box& box, std::vector<std::uint32_t>& found) const;

  /// The same for degrees, which go on at the map's other side.
  void tiles_on_globe(const Box& box, std::vector<std::uint32_t>& found) const;
};

/// A sampled piece of work.
struct CellWork {
  std::int64_t time = 0;
  Box reach;  ///< It is copied to every tile that this meets.
  double cost = 1;
};

/// Times are in the unit of the sample's.
struct CellWishes {
  std::uint32_t cells = 1;
  std::int64_t shortest_slab = 0;
  std::int64_t useful_slab = 0;  ///< Space is cut only as far as slabs of this length are too few.
};

/// From a sample in time order that is the same on every rank. Follows `--partitioner` and
/// `--partitions`, and reports what it chose.
SpaceTimeCells plan_cells(Job& job, std::span<const CellWork> sample, CellWishes wishes);

}  // namespace geoshard
