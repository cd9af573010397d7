#include "geometry/indexes/area_raster.hpp"

#include <algorithm>
#include <cmath>

namespace geoshard {
namespace {

constexpr std::size_t longest_list = 24;

bool is_area(GeometryView shape) {
  return shape.type() == GeometryType::polygon || shape.type() == GeometryType::multi_polygon;
}

/// Sets the cells that the box of an edge reaches to `boundary`. False if that would take too long,
/// as with many long slanted edges.
bool mark_edges(const Raster& raster, GeometryView area, const Raster::Cells& own,
                std::span<Location> cells) {
  std::size_t steps = 0;
  for (std::size_t part = 0; part < area.parts().size(); ++part) {
    const std::span<const Point> ring = area.points_of(part);
    for (std::size_t i = 1; i < ring.size(); ++i) {
      const Raster::Cells reached = raster.cells_of(box_of(ring[i - 1], ring[i]));
      steps += reached.size();
      if (steps > 4 * (cells.size() + area.points().size())) return false;
      for (std::size_t row = reached.south; row <= reached.north; ++row) {
        std::fill_n(&cells[((row - own.south) * own.columns()) + reached.west - own.west],
                    reached.columns(), Location::boundary);
      }
    }
  }
  return true;
}

}  // namespace

AreaRaster::AreaRaster(std::span<const GeometryView> shapes, std::size_t most_cells) {
  Box extent;
  double covered = 0;
  std::size_t points = 0;
  boxes_.reserve(shapes.size());
  indexes_.reserve(shapes.size());
  for (const GeometryView shape : shapes) {
    const Box box = boxes_.emplace_back(shape.box());
    indexes_.emplace_back(shape);
    extent.expand(box);
    covered += box.width() * box.height();
    points += shape.points().size();
  }
  // Each box visits its cells, so many large ones get a coarser raster.
  const double depth = std::max(1.0, covered / (extent.width() * extent.height()) / 4);
  const double cells = static_cast<double>(std::min(most_cells, (4 * points) + 4096)) / depth;
  raster_ = Raster(extent, static_cast<std::size_t>(std::sqrt(cells)) + 1);
  if (shapes.empty() || !raster_.is_usable()) return;

  cells_.resize(raster_.size());
  std::vector<Successors> successors(entries_.size());
  for (std::uint32_t shape = 0; shape < shapes.size(); ++shape) {
    if (!is_area(shapes[shape])) {
      raster_.for_each_cell(boxes_[shape], [&](std::size_t cell) { cells_[cell] = unlisted; });
      continue;
    }
    const std::vector<Location> locations = locate_cells(shape, shapes[shape]);
    auto location = locations.begin();
    raster_.for_each_cell(boxes_[shape], [&](std::size_t cell) {
      cells_[cell] = extended(cells_[cell], shape, *location++, successors);
    });
  }
  lists_all_ = std::ranges::find(cells_, unlisted) == cells_.end();
  if (lists_all_) return;
  is_unlisted_.resize(cells_.size());
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    if (cells_[cell] == unlisted) is_unlisted_[cell] = true;
  }
}

/// Those of the area's box, row by row. Neighbours that no edge reaches lie on the same side.
std::vector<Location> AreaRaster::locate_cells(std::uint32_t shape, GeometryView area) {
  using enum Location;
  const Raster::Cells own = raster_.cells_of(boxes_[shape]);
  const std::size_t columns = own.columns();
  std::vector<Location> cells(own.size(), exterior);
  if (!mark_edges(raster_, area, own, cells)) std::ranges::fill(cells, boundary);
  // The outermost hold the edge of the box, and so are not inside.
  for (std::size_t row = 1; row < own.north - own.south; ++row) {
    for (std::size_t column = 1, at = (row * columns) + 1; column + 1 < columns; ++column, ++at) {
      if (cells[at] == boundary) continue;
      cells[at] = cells[at - 1] != boundary ? cells[at - 1] : cells[at - columns];
      if (cells[at] != boundary) continue;
      const auto inner = raster_.point_in(own.west + column, own.south + row);
      if (inner) cells[at] = indexes_[shape].locate(*inner);
    }
  }
  return cells;
}

AreaRaster::List AreaRaster::extended(List rest, std::uint32_t shape, Location location,
                                      std::vector<Successors>& successors) {
  const auto slot = static_cast<std::size_t>(location);
  const List known = successors[rest][slot];
  if (known != empty_list && entries_[known].shape == shape) return known;
  const Entry& next = entries_[rest];
  if (rest == unlisted || next.length == longest_list || entries_.size() > cells_.size() / 4)
    return unlisted;
  entries_.push_back({shape, rest, location, static_cast<std::uint8_t>(next.length + 1),
                      next.needs_edges || location == Location::boundary});
  successors.emplace_back();
  return successors[rest][slot] = static_cast<List>(entries_.size() - 1);
}

}  // namespace geoshard
