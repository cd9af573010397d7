#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.hpp"
#include "geometry/indexes/box_tree.hpp"

namespace geoshard::pairs {

struct TileSize {
  double width = 0;
  double height = 0;
};

/// A search for the pairs of boxes that meet. Neither side is empty.
struct BoxJoin {
  std::span<const Box> sources;
  std::span<const Box> targets;
  TileSize static_tile;
  FunctionRef<void(std::uint32_t source, std::uint32_t target)> found;
  std::uint64_t box_tests = 0;

  bool meet(const Box& a, const Box& b) {
    ++box_tests;
    return boxes_meet(a, b);
  }

  void try_pair(std::uint32_t source, std::uint32_t target) {
    if (meet(sources[source], targets[target])) found(source, target);
  }
};

/// A batch algorithm. It reports each pair whose boxes meet exactly once.
using Filter = void(BoxJoin& join);

Filter packed_tree, radon, static_radon, giant, static_giant, plane_sweep, pbsm, stripe_sweep,
    rtree, quadtree, cr_tree, nested_loop;

std::vector<std::string> algorithm_names();

/// `name` is one of `algorithm_names`.
Filter* filter_named(std::string_view name);

/// The top left corner of what two boxes share. A pair counts only in the cell that holds it.
inline Point reference_point(const Box& a, const Box& b) {
  return {std::max(a.min_x, b.min_x), std::min(a.max_y, b.max_y)};
}

inline Point centre_of(const Box& box) {
  return {box.min_x / 2 + box.max_x / 2, box.min_y / 2 + box.max_y / 2};
}

Box extent_of(std::span<const Box> boxes);

}  // namespace geoshard::pairs
