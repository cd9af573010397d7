#include "geometry/globe/widening.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "geometry/globe/geodesic.hpp"

namespace geoshard {
namespace {

Box box_of(Point point) { return {point.x, point.y, point.x, point.y}; }

TEST(Widening, HoldsAPointAtExactlyTheDistanceOnThePlane) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(-1, 1);
  for (int round = 0; round < 10'000; ++round) {
    const Point from{any(random) * 1e6, any(random)};
    const Point to{any(random), from.y};
    ASSERT_TRUE(widened(box_of(from), std::abs(to.x - from.x)).contains(to.x, to.y)) << round;
  }
}

TEST(Widening, HoldsAPointAtExactlyTheDistanceOnTheGround) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> any(-1, 1);
  for (int round = 0; round < 20'000; ++round) {
    const Point from{std::array{180.0, -179.999, 180 * any(random)}[random() % 3],
                     std::array{0.0, 90.0, -89.999, 90 * any(random)}[random() % 4]};
    const auto step = [&] {
      return std::array{0.0, 1e-9, 1e-3, 1.0, 180.0}[random() % 5] * any(random);
    };
    const Point to{std::remainder(from.x + step(), 360), std::clamp(from.y + step(), -90.0, 90.0)};
    const Box box = round_the_globe(widened_on_ground(box_of(from), geodesic_m(from, to)));
    ASSERT_TRUE(box.contains(to.x, to.y)) << round;
  }
}

TEST(Widening, AddsLittleMoreThanTheDistanceOnTheGround) {
  for (const double lat : {0.0, 45.0, -70.0, 85.0}) {
    const Box box = round_the_globe(widened_on_ground(box_of({179, lat}), 1000));
    EXPECT_LT(geodesic_m({179, lat}, {179, box.max_y}), 1011) << lat;
    EXPECT_LT(geodesic_m({179, lat}, {box.min_x, lat}), 1011) << lat;
  }
}

TEST(Widening, GivesAFiniteBoxForAnInfiniteDistance) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  const Box on_plane = widened(box_of({1, 2}), endless);
  EXPECT_TRUE(std::isfinite(on_plane.min_x) && on_plane.contains(-1e308, 1e308));
  EXPECT_EQ(round_the_globe(widened_on_ground(box_of({1, 2}), endless)),
            (Box{-180, -178, 180, 182}));
}

}  // namespace
}  // namespace geoshard
