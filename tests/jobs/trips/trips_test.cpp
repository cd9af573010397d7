#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>

#include "geometry/globe/geodesic.hpp"
#include "geoshard/error.hpp"
#include "jobs/trips/grid.hpp"

namespace geoshard::trips {
namespace {

class Seeded : public testing::Test {
 protected:
  double between(double least, double greatest) {
    return std::uniform_real_distribution(least, greatest)(random_);
  }

  std::mt19937_64 random_{7};
};

TEST(Geodesic, GivesTheLengthsOfADegreeAt38North) {
  EXPECT_NEAR(geodesic_m({135, 38}, {136, 38}), 87832.0385, 1e-4);
  EXPECT_NEAR(geodesic_m({135, 38}, {135, 39}), 111005.9656, 1e-4);
}

TEST_F(Seeded, ShortDistancesEqualKarneysAtEveryScaleAndLatitude) {
  for (int i = 0; i < 50'000; ++i) {
    const Point from{between(-180, 180), std::clamp(between(-91, 91), -90.0, 90.0)};
    const double spread = std::pow(10, between(-7, 0.3));
    const Point to{std::remainder(from.x + between(-spread, spread), 360),
                   std::clamp(from.y + between(-spread, spread), -90.0, 90.0)};
    ASSERT_NEAR(distance_m(SurfacePoint(from), SurfacePoint(to)), geodesic_m(from, to), 1e-7);
  }
}

TEST(AreaGrid, NumbersTheCellsOfEsrisSample) {
  const AreaGrid grid({135, 37, 137, 39}, 500);
  EXPECT_EQ(grid.find({136, 38})->number, 79472);
  EXPECT_EQ(grid.find({136.00972222, 38.00947778})->number, 80182);
  EXPECT_EQ(grid.find({134.995, 36.995})->number, 0);
  EXPECT_EQ(grid.find({137.005, 39.005})->number, (354 * 447) - 1);
  EXPECT_FALSE(grid.find({137.006, 38}));
  EXPECT_FALSE(grid.find({136, 36.994}));
}

TEST(AreaGrid, RefusesPolesAndTooManyRows) {
  EXPECT_THROW(AreaGrid({0, 89, 1, 89.5}, 500), Error);
  EXPECT_THROW(AreaGrid({0, -90, 1, -80}, 500), Error);
  EXPECT_THROW(AreaGrid({0, 0, 1, 20}, 1), Error);
}

TEST_F(Seeded, WorldCellsHoldTheirPointsAndAreSquare) {
  for (const double cell_m : {1.0, 500.0, 20'000.0}) {
    const WorldGrid grid(cell_m);
    for (int i = 0; i < 2000; ++i) {
      const Point point{between(-180, 180), between(-85, 85)};
      const Box box = grid.bounds(*grid.find(point));
      ASSERT_TRUE(box.contains(point.x, point.y));
      const Point centre = grid.centre(*grid.find(point));
      ASSERT_NEAR(geodesic_m({centre.x, box.min_y}, {centre.x, box.max_y}) / cell_m, 1, 0.001);
      ASSERT_NEAR(geodesic_m({box.min_x, centre.y}, {box.max_x, centre.y}) / cell_m, 1, 0.004);
    }
  }
}

TEST(WorldGrid, CoversThePolesAndJoinsAtTheAntimeridian) {
  const WorldGrid grid(500);
  EXPECT_EQ(grid.find({-180, -90})->number, 0);
  EXPECT_EQ(grid.bounds(*grid.find({0, 90})).max_y, 90);
  EXPECT_EQ(grid.bounds(*grid.find({0, 0})).min_y, 0);
  EXPECT_EQ(grid.find({180, 10})->number, grid.find({-180, 10})->number);
}

TEST(SixDecimals, RoundHalvesAwayFromZero) {
  EXPECT_EQ(to_millionths(0.9765625), 976'563);
  EXPECT_EQ(to_millionths(134.9950005), 134'995'001);
  EXPECT_EQ(to_millionths(std::nextafter(134.9950005, 0.0)), 134'995'000);
  EXPECT_EQ(to_millionths(-73.0000005), -73'000'001);
  EXPECT_EQ(to_millionths(134.995), 134'995'000);
}

}  // namespace
}  // namespace geoshard::trips
