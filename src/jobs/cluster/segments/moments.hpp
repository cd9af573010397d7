#pragma once

#include <cstdint>
#include <vector>

#include "mpi/comm.hpp"

namespace geoshard::cluster {

/// The count, sum and sum of squares of some integers in each time slice, all exact.
class Moments {
 public:
  explicit Moments(std::uint32_t slices) : sums_(slices) {}

  void add(std::uint64_t value, std::uint32_t first_slice, std::uint32_t last_slice) {
    for (std::uint32_t slice = first_slice; slice <= last_slice; ++slice) {
      sums_[slice].count += 1;
      sums_[slice].values += value;
      sums_[slice].squares += Wide{value} * value;
    }
  }

  /// Collective. Per slice, the mean over all ranks plus that many standard deviations.
  std::vector<double> thresholds(const Comm& comm, double deviations) const;

 private:
  __extension__ using Wide = unsigned __int128;

  struct Sums {
    Wide count = 0;
    Wide values = 0;
    Wide squares = 0;
  };

  std::vector<Sums> sums_;
};

}  // namespace geoshard::cluster
