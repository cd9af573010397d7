#pragma once

#include <bitset>
#include <cstddef>

#include "geometry/indexes/raster.hpp"
#include "jobs/join/settings.hpp"
#include "pairs/sides.hpp"

namespace geoshard::join {

/// The cells of a raster that one side's boxes reach. A point of the other side in any other cell
/// meets nothing, so it need not be stored or sent.
class Coverage {
 public:
  /// Collective.
  Coverage(const Comm& comm, const SideRows& rows);

  bool rules_out(Point point) const {
    return raster_.is_usable() && !reached_[raster_.cell_of(point)];
  }

 private:
  static constexpr std::size_t side = 512;
  using Cells = std::bitset<side * side>;

  Cells reached_by_own(const SideRows& rows) const;

  Raster raster_;
  Cells reached_;
};

}  // namespace geoshard::join
