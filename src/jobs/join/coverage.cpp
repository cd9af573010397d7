#include "jobs/join/coverage.hpp"

#include <algorithm>
#include <functional>

#include "geometry/globe/widening.hpp"

namespace geoshard::join {

// The margin keeps the outermost cells free, which take all that lies beyond.
Coverage::Coverage(const Comm& comm, const SideRows& rows)
    : raster_(widened(rows.extent, std::max(rows.extent.width(), rows.extent.height()) * 2 / side),
              side),
      reached_(comm.all_reduce(reached_by_own(rows), std::bit_or())) {}

/// All cells, where the boxes are so many or so large that few would be left.
Coverage::Cells Coverage::reached_by_own(const SideRows& rows) const {
  Cells cells;
  if (!raster_.is_usable() || rows.global_rows > cells.size()) return cells.set();
  const std::size_t most_steps = 16 * cells.size();
  std::size_t steps = 0;
  rows.records->visit(0, [&](Bytes chunk) {
    for_each_record(chunk, [&](const Record& record) {
      if (steps > most_steps) return;
      steps += raster_.for_each_cell(record.box(), [&](std::size_t cell) { cells[cell] = true; });
    });
  });
  return steps > most_steps ? cells.set() : cells;
}

}  // namespace geoshard::join
