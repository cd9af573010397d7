#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "geometry/indexes/area_index.hpp"
#include "geometry/indexes/raster.hpp"

namespace geoshard {

/// Locates points among many areas at once, exactly. Each cell of a raster lists the areas whose
/// boxes reach it, and whether it lies inside each, outside, or near its boundary. Only the last
/// need a look at any edge. The viewed blocks must outlast it.
class AreaRaster {
 public:
  /// Cells with equal lists share one, and lists with near numbers mostly have an area in common.
  using List = std::uint32_t;

  /// It takes about 12 bytes a cell while it is made.
  AreaRaster(std::span<const GeometryView> shapes, std::size_t most_cells);

  /// False where too many shapes come together, or one is no polygon or multi-polygon. It asks a
  /// far smaller table than `list_at` does.
  bool has_list_at(Point point) const {
    return lists_all_ || (!is_unlisted_.empty() && !is_unlisted_[raster_.cell_of(point)]);
  }

  List list_at(Point point) const { return cells_[raster_.cell_of(point)]; }

  bool needs_edges(List list) const { return entries_[list].needs_edges; }

  /// Calls `visit(shape, location)` for each shape whose box holds the point.
  template <class Visit>
  void locate(List list, Point point, const Visit& visit) {
    for (; list != empty_list; list = entries_[list].rest) {
      const Entry& entry = entries_[list];
      if (entry.location == Location::interior) {
        visit(entry.shape, Location::interior);
      } else if (boxes_meet(boxes_[entry.shape], box_of(point))) {
        const bool is_near = entry.location == Location::boundary;
        visit(entry.shape, is_near ? indexes_[entry.shape].locate(point) : Location::exterior);
      }
    }
  }

 private:
  static constexpr List empty_list = 0;
  static constexpr List unlisted = 1;

  /// The head of a list.
  struct Entry {
    std::uint32_t shape = 0;
    List rest = empty_list;
    Location location = Location::exterior;  ///< Of the cell.
    std::uint8_t length = 0;
    bool needs_edges = false;
  };

  /// By the location of the new head, the latest list that was made of a list.
  using Successors = std::array<List, 3>;

  std::vector<Location> locate_cells(std::uint32_t shape, GeometryView area);
  List extended(List rest, std::uint32_t shape, Location location,
                std::vector<Successors>& successors);

  Raster raster_;
  std::vector<List> cells_;
  bool lists_all_ = false;
  std::vector<bool> is_unlisted_;  // By cell.
  std::vector<Entry> entries_{2};
  std::vector<Box> boxes_;
  std::vector<AreaIndex> indexes_;
};

}  // namespace geoshard
