#include "jobs/cluster/segments/moments.hpp"

#include <cmath>

namespace geoshard::cluster {

std::vector<double> Moments::thresholds(const Comm& comm, double deviations) const {
  // Sums of 32-bit digits cannot overflow, so the ranks can add them without carrying.
  std::vector<std::uint64_t> digits;
  for (const Sums& sums : sums_) {
    for (const Wide sum : {sums.count, sums.values, sums.squares}) {
      for (int shift = 0; shift < 128; shift += 32) {
        digits.push_back(static_cast<std::uint32_t>(sum >> shift));
      }
    }
  }
  comm.sum_each(digits);
  auto digit = digits.begin();
  const auto next_sum = [&] {
    Wide sum = 0;
    for (int shift = 0; shift < 128; shift += 32) sum += Wide{*digit++} << shift;
    return sum;
  };

  std::vector<double> thresholds(sums_.size());
  for (double& threshold : thresholds) {
    const auto [count, values, squares] = Sums{next_sum(), next_sum(), next_sum()};
    if (count == 0) continue;
    const double spread = std::sqrt(static_cast<double>(count * squares - values * values));
    threshold = (static_cast<double>(values) + deviations * spread) / static_cast<double>(count);
  }
  return thresholds;
}

}  // namespace geoshard::cluster
