#include <array>
#include <cmath>

#include "geometry/indexes/raster.hpp"
#include "pairs/filters/filter.hpp"

namespace geoshard::pairs {
namespace {

/// Lists the boxes that reach each cell of a raster, which saves a point the walk down a tree.
class BoxLists {
 public:
  struct List {
    static constexpr std::uint32_t room = 7;

    std::uint32_t size = 0;  ///< It may exceed the room.
    std::array<std::uint32_t, room> boxes;
  };

  /// Makes none unless the probes are enough to pay for them.
  BoxLists(std::span<const Box> boxes, std::span<const Box> probes) {
    constexpr std::size_t most_cells = 1 << 20;
    const std::size_t cells = std::min({probes.size() / 4, 32 * boxes.size(), most_cells});
    if (cells < 4 * boxes.size() || !is_point(probes[probes.size() / 2])) return;
    raster_ = Raster(extent_of(boxes), static_cast<std::size_t>(std::sqrt(cells)));
    if (!raster_.is_usable()) return;
    std::vector<List> lists(raster_.size());
    std::size_t steps = 0;
    for (std::uint32_t box = 0; box < boxes.size(); ++box) {
      steps += raster_.for_each_cell(boxes[box], [&](std::size_t cell) {
        List& list = lists[cell];
        list.boxes[list.size++ % List::room] = box;
      });
      if (steps > 4 * probes.size()) return;
    }
    lists_ = std::move(lists);
  }

  /// Null unless there is a list with every box that meets the probe.
  const List* list_for(const Box& probe) const {
    if (lists_.empty() || !is_point(probe)) return nullptr;
    const List& list = lists_[raster_.cell_of({probe.min_x, probe.min_y})];
    return list.size <= List::room ? &list : nullptr;
  }

 private:
  static bool is_point(const Box& box) { return box.min_x == box.max_x && box.min_y == box.max_y; }

  Raster raster_;
  std::vector<List> lists_;
};

}  // namespace

void packed_tree(BoxJoin& join) {
  const bool indexes_sources = join.sources.size() <= join.targets.size();
  const std::span<const Box> indexed = indexes_sources ? join.sources : join.targets;
  const std::span<const Box> probes = indexes_sources ? join.targets : join.sources;

  std::vector<Point> centres(indexed.size());
  std::ranges::transform(indexed, centres.begin(), centre_of);
  const std::vector<std::uint32_t> order = spatial_order(centres);
  centres = std::vector<Point>();
  BoxTree tree;
  tree.reserve(order.size());
  for (const std::uint32_t item : order) tree.add_leaf(indexed[item]);
  tree.finish();
  const BoxLists lists(indexed, probes);

  for (std::uint32_t probe = 0; probe < probes.size(); ++probe) {
    const auto report = [&](std::uint32_t item) {
      ++join.box_tests;
      join.found(indexes_sources ? item : probe, indexes_sources ? probe : item);
      return false;
    };
    if (const BoxLists::List* const list = lists.list_for(probes[probe])) {
      for (const std::uint32_t item : std::span(list->boxes).first(list->size)) {
        if (boxes_meet(indexed[item], probes[probe])) report(item);
      }
    } else {
      tree.search(probes[probe], [&](std::uint32_t leaf) { return report(order[leaf]); });
    }
  }
}

}  // namespace geoshard::pairs
