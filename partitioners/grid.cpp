#include <algorithm>
#include <cmath>

#include "partitioners/methods.hpp"

namespace geoshard {
namespace {

/// Equal steps along one axis; the outer two go on for ever.
struct Steps {
  double start;
  double length;
  std::uint32_t count;

  std::uint32_t of(double value) const {
    const double step = (value - start) / length * count;
    return step > 0 ? static_cast<std::uint32_t>(std::min(step, count - 1.0)) : 0;
  }
};

class Grid : public Partition {
 public:
  Grid(Steps columns, Steps rows) : columns_(columns), rows_(rows) {}

  std::uint32_t cell_count() const override { return columns_.count * rows_.count; }

  std::uint32_t cell_of(double x, double y) const override {
    return rows_.of(y) * columns_.count + columns_.of(x);
  }

  void cells_of(const Box& box, std::vector<std::uint32_t>& cells) const override {
    const std::uint32_t first_column = columns_.of(box.min_x);
    const std::uint32_t last_column = columns_.of(box.max_x);
    const std::uint32_t last_row = rows_.of(box.max_y);
    for (std::uint32_t row = rows_.of(box.min_y); row <= last_row; ++row) {
      for (std::uint32_t column = first_column; column <= last_column; ++column) {
        cells.push_back(row * columns_.count + column);
      }
    }
  }

 private:
  Steps columns_;
  Steps rows_;
};

}  // namespace

std::unique_ptr<Partition> grid_partition(std::span<SamplePoint> /*sample*/, const Box& extent,
                                          std::uint32_t target_cells) {
  const auto usable = [](double length) { return length > 0 && std::isfinite(length); };
  const double width = usable(extent.width()) ? extent.width() : 1;
  const double height = usable(extent.height()) ? extent.height() : 1;
  const double for_squares = std::round(std::sqrt(target_cells * (width / height)));
  const auto columns = static_cast<std::uint32_t>(std::clamp<double>(for_squares, 1, target_cells));
  const std::uint32_t rows = (target_cells + columns / 2) / columns;
  return std::make_unique<Grid>(Steps{extent.min_x, width, columns},
                                Steps{extent.min_y, height, rows});
}

}  // namespace geoshard
