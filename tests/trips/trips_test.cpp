#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <string>
#include <tuple>

#include "geometry/geodesic.hpp"
#include "geoshard/error.hpp"
#include "trips/combiner.hpp"
#include "trips/grid.hpp"
#include "trips/id_table.hpp"
#include "trips/interval_histogram.hpp"
#include "trips/piece.hpp"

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

TEST(IntervalHistogram, GivesTheMedianToTwoDigits) {
  IntervalHistogram intervals;
  EXPECT_FALSE(intervals.median_us());
  intervals.add(29'700'000, 3);
  intervals.add(INT64_MAX / 2, 2);
  EXPECT_EQ(intervals.median_us(), 30e6);
  intervals.add(0, 6);
  EXPECT_EQ(intervals.median_us(), 0);
}

TEST_F(Seeded, IdTableTellsApartIdsOfEveryLengthThatDifferInOneByte) {
  IdTable<int> table;
  std::map<std::string, std::size_t> expected;
  for (int i = 0; i < 20'000; ++i) {
    std::string id(random_() % 40, '\0');
    if (!id.empty()) id[random_() % id.size()] = static_cast<char>(random_() % 3);
    const std::size_t number = expected.try_emplace(id, expected.size()).first->second;
    IdKey key;
    key.assign(id);
    ASSERT_EQ(table.number_of(id, key, random_() % expected.size()), number);
    ASSERT_EQ(table.id_of(number), id);
  }
}

TEST(PieceCodec, ReadsBackIdsOfEveryLengthWithOneOrBothEnds) {
  const auto fields = [](const Piece& piece) {
    return std::tuple(piece.id, piece.fixes, bytes_of(piece.first), bytes_of(piece.last),
                      piece.first_text, piece.last_text, piece.source);
  };
  const Fix early{10, {1.5, -2}};
  const Fix late{20, {3, 4.5}};
  for (std::size_t id_size = 0; id_size < 600; ++id_size) {
    const std::string id(id_size, '\xff');
    const auto source = static_cast<std::uint32_t>(id_size);
    const PieceCodec codec(true, source + 1);
    for (const Piece& piece : {Piece{id, 1, early, early, "a", "a", source},
                               Piece{id, 70'000, early, late, "a", "bc", source}}) {
      std::string record(codec.size_of(piece), '\0');
      codec.write(piece, record.data());
      const char* at = record.data();
      const Piece copy = codec.read(at);
      ASSERT_EQ(fields(copy), fields(piece));
      ASSERT_EQ(at, record.data() + record.size());
    }
  }
}

TEST_F(Seeded, CombinerShrinksRowsInTimeOrderAndLosesNone) {
  constexpr std::int64_t runs = 200;
  constexpr std::int64_t run_fixes = 500;
  PositionBatch batch;
  for (std::int64_t i = 0; i < runs * run_fixes; ++i) {
    batch.times_us.push_back(((i / run_fixes) * day_us) + ((i % run_fixes) * second_us));
  }
  batch.ids.assign(batch.times_us.size(), "van");
  batch.lon = batch.lat = std::vector<double>(batch.times_us.size());

  for (const bool shuffled : {false, true}) {
    if (shuffled) std::ranges::shuffle(batch.times_us, random_);
    std::int64_t pieces = 0;
    std::int64_t fixes = 0;
    Combiner combiner({{.gap_us = 15 * minute_us}, SpikeRule(15 * minute_us)}, true, false, 1 << 20,
                      [&](const Piece& piece) {
                        ++pieces;
                        fixes += piece.fixes;
                        EXPECT_EQ(piece.first.time_us / day_us, piece.last.time_us / day_us);
                      });
    combiner.add(batch);
    combiner.flush();
    EXPECT_EQ(fixes, runs * run_fixes);
    EXPECT_EQ(pieces < fixes / 10, !shuffled);
  }
}

}  // namespace
}  // namespace geoshard::trips
