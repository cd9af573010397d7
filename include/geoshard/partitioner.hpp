#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "geoshard/box.hpp"

namespace geoshard {

/// A sampled row, and the work that it stands for.
struct SamplePoint {
  double x = 0;
  double y = 0;
  double weight = 1;
};

/// The whole plane cut into numbered cells. Every point, however far out, lies in exactly one.
class Partition {
 public:
  virtual ~Partition() = default;

  virtual std::uint32_t cell_count() const = 0;
  virtual std::uint32_t cell_of(double x, double y) const = 0;

  /// Appends, once each, at least every cell that holds a point of `box`.
  virtual void cells_of(const Box& box, std::vector<std::uint32_t>& cells) const = 0;
};

/// A way to cut the plane. It changes where the work is done, never a job's result.
class Partitioner {
 public:
  virtual ~Partitioner() = default;

  /// Every rank calls this with the same arguments and must get the same cells. The sample and the
  /// extent may be empty; `target_cells` is a wish.
  virtual std::unique_ptr<Partition> partition(std::span<const SamplePoint> sample,
                                               const Box& extent,
                                               std::uint32_t target_cells) const = 0;
};

}  // namespace geoshard
