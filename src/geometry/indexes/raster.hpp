#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "geometry/geometry.hpp"

namespace geoshard {

/// Numbers equal cells over an extent, row by row. What lies beyond falls into the outermost. A
/// point of a box is always in one of the box's cells, whatever the rounding.
class Raster {
 public:
  /// The first and last of some columns and rows.
  struct Cells {
    std::size_t west;
    std::size_t south;
    std::size_t east;
    std::size_t north;

    std::size_t columns() const { return east + 1 - west; }
    std::size_t size() const { return columns() * (north + 1 - south); }
  };

  Raster() = default;

  Raster(const Box& extent, std::size_t side)
      : corner_{extent.min_x, extent.min_y},
        cells_per_unit_{static_cast<double>(side) / extent.width(),
                        static_cast<double>(side) / extent.height()},
        side_(side) {}

  /// False for an extent without area, or without end. Nothing else may then be called.
  bool is_usable() const {
    return std::isnormal(cells_per_unit_.x) && std::isnormal(cells_per_unit_.y);
  }

  std::size_t size() const { return side_ * side_; }
  std::size_t cell_of(Point point) const { return (row_of(point.y) * side_) + column_of(point.x); }

  Cells cells_of(const Box& box) const {
    return {column_of(box.min_x), row_of(box.min_y), column_of(box.max_x), row_of(box.max_y)};
  }

  /// Row by row. Returns their number.
  template <class Visit>
  std::size_t for_each_cell(const Box& box, const Visit& visit) const {
    const Cells cells = cells_of(box);
    for (std::size_t row = cells.south; row <= cells.north; ++row) {
      for (std::size_t column = cells.west; column <= cells.east; ++column)
        visit((row * side_) + column);
    }
    return cells.size();
  }

  /// Nothing where cells are too small for the precision of their coordinates.
  std::optional<Point> point_in(std::size_t column, std::size_t row) const {
    const Point centre{corner_.x + ((static_cast<double>(column) + 0.5) / cells_per_unit_.x),
                       corner_.y + ((static_cast<double>(row) + 0.5) / cells_per_unit_.y)};
    return cell_of(centre) == (row * side_) + column ? std::optional(centre) : std::nullopt;
  }

 private:
  std::size_t step_of(double cells) const {
    return static_cast<int>(
        std::min(std::max(cells, 0.0), static_cast<double>(static_cast<int>(side_) - 1)));
  }

  std::size_t column_of(double x) const { return step_of((x - corner_.x) * cells_per_unit_.x); }
  std::size_t row_of(double y) const { return step_of((y - corner_.y) * cells_per_unit_.y); }

  Point corner_;
  Point cells_per_unit_;
  std::size_t side_ = 0;
};

}  // namespace geoshard
