#include "jobs/near/surroundings.hpp"

#include "geometry/globe/widening.hpp"
#include "pairs/filters/filter.hpp"

namespace geoshard::near {

Surroundings::Surroundings(std::span<const Box> boxes, double radius, bool on_ground,
                           std::size_t most_steps) {
  const auto around = [&](const Box& box) {
    return on_ground ? round_the_globe(widened_on_ground(box, radius)) : widened(box, radius);
  };
  const Box all = pairs::extent_of(boxes);
  if (all.empty()) return;
  raster_ = Raster(around(all), 2048);
  if (!raster_.is_usable()) return;

  std::vector<std::uint64_t> marks(raster_.size() / 64);
  std::size_t steps = 0;
  for (const Box& box : boxes) {
    steps += raster_.for_each_cell(around(box), [&](std::size_t cell) {
      marks[cell / 64] |= std::uint64_t{1} << (cell % 64);
    });
    if (steps > most_steps) return;
  }
  marks_ = std::move(marks);
}

}  // namespace geoshard::near
