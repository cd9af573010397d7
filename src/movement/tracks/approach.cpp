#include "movement/tracks/approach.hpp"

#include <boost/math/tools/toms748_solve.hpp>

#include <cmath>

namespace geoshard {

std::optional<Shares> Approach::within(double limit_m,
                                       FunctionRef<double(double)> distance_m_at) const {
  if (closest_m > limit_m + distance_error_m) return std::nullopt;
  const auto crossing = [&](double from, double to, double from_m, double to_m) {
    if (closest_m >= limit_m) return closest_share;
    std::uintmax_t rounds = 40;
    const auto [low, high] = boost::math::tools::toms748_solve(
        [&](double share) { return distance_m_at(share) - limit_m; }, from, to, from_m - limit_m,
        to_m - limit_m, [](double a, double b) { return std::abs(b - a) < 1e-11; }, rounds);
    return strictly_inside((low + high) / 2);
  };
  return Shares{
      start_m <= limit_m + distance_error_m ? 0 : crossing(0, closest_share, start_m, closest_m),
      end_m <= limit_m + distance_error_m ? 1 : crossing(closest_share, 1, closest_m, end_m)};
}

}  // namespace geoshard
