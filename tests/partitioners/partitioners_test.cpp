#include "partitioners/partitioners.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "geoshard/error.hpp"

namespace geoshard {
namespace {

using Sample = std::vector<SamplePoint>;

/// Three quarters of the points lie in a millionth of the area.
Sample skewed_sample() {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit;
  Sample sample;
  for (int i = 0; i < 8000; ++i) {
    const double size = i % 4 == 0 ? 100 : 0.1;
    const double start = i % 4 == 0 ? 0 : 31;
    sample.push_back({start + size * unit(random), start + size * unit(random) / 2, 1.0 + i % 3});
  }
  return sample;
}

Sample lattice_sample(int columns, int rows) {
  Sample sample;
  for (int i = 0; i < columns * rows; ++i) {
    const int row = i / columns;
    sample.push_back({1.0 * (i % columns), 1.0 * row});
  }
  return sample;
}

std::unique_ptr<Partition> cut(const std::string& name, const Sample& sample, std::uint32_t cells) {
  Box extent;
  for (const SamplePoint& point : sample) extent.expand(point.x, point.y);
  return make_partitioner(name)->partition(sample, extent, cells);
}

void expect_boxes_cover_their_points(const Partition& partition) {
  std::mt19937 random(2);
  const auto coordinate = [&] {
    return random() % 50 == 0 ? 1e300 * (random() % 3 - 1.0) : random() % 80 / 2.0 - 4;
  };
  for (int round = 0; round < 300; ++round) {
    const double xs[] = {coordinate(), coordinate(), coordinate()};
    const double ys[] = {coordinate(), coordinate(), coordinate()};
    Box box;
    for (int i = 0; i < 3; ++i) box.expand(xs[i], ys[i]);
    std::vector<std::uint32_t> cells{UINT32_MAX};
    partition.cells_of(box, cells);
    ASSERT_EQ(cells.front(), UINT32_MAX);
    const std::set<std::uint32_t> distinct(cells.begin() + 1, cells.end());
    ASSERT_EQ(distinct.size(), cells.size() - 1);
    ASSERT_LT(*distinct.rbegin(), partition.cell_count());
    for (const double x : xs) {
      for (const double y : ys) {
        ASSERT_TRUE(distinct.contains(partition.cell_of(x, y)));
      }
    }
  }
}

TEST(Partitioners, ABoxListsTheCellOfEachOfItsPointsOnce) {
  const Sample samples[] = {{},
                            Sample(50, {3, 4}),
                            lattice_sample(33, 1),
                            lattice_sample(1, 33),
                            lattice_sample(33, 33),
                            {{1, 1}, {std::nextafter(1.0, 2.0), 1}},
                            {{-1.7e308, -1.7e308}, {1.7e308, 1.7e308}},
                            skewed_sample()};
  for (const std::string& name : partitioner_names()) {
    for (const Sample& sample : samples) {
      for (const std::uint32_t cells : {0, 1, 9, 44}) {
        SCOPED_TRACE(name + " " + std::to_string(sample.size()) + " " + std::to_string(cells));
        expect_boxes_cover_their_points(*cut(name, sample, cells));
      }
    }
  }
}

TEST(Partitioners, AllButTheGridBalanceASkewedSample) {
  const Sample sample = skewed_sample();
  for (const std::string& name : partitioner_names()) {
    const auto partition = cut(name, sample, 128);
    EXPECT_GE(partition->cell_count(), 110U) << name;
    EXPECT_LE(partition->cell_count(), 170U) << name;
    std::vector<double> costs(partition->cell_count());
    double total = 0;
    for (const SamplePoint& point : sample) {
      costs[partition->cell_of(point.x, point.y)] += point.weight;
      total += point.weight;
    }
    const std::vector<int> ranks = assign_to_ranks(costs, 7);
    std::vector<double> loads(7);
    for (std::size_t cell = 0; cell < costs.size(); ++cell) loads[ranks[cell]] += costs[cell];
    EXPECT_EQ(std::ranges::max(loads) < 1.1 * total / 7, name != "grid") << name;
  }
}

TEST(Partitioners, EachCutsInItsOwnWay) {
  const Sample sample = skewed_sample();
  std::set<std::vector<std::uint32_t>> layouts;
  for (const std::string& name : partitioner_names()) {
    const auto partition = cut(name, sample, 64);
    std::vector<std::uint32_t> layout;
    for (const SamplePoint& point : sample) layout.push_back(partition->cell_of(point.x, point.y));
    EXPECT_TRUE(layouts.insert(layout).second) << name;
  }
}

TEST(Partitioners, TheHilbertCurveStepsFromNeighbourToNeighbour) {
  const Sample sample = lattice_sample(16, 16);
  const auto partition = cut("hilbert", sample, 256);
  std::map<std::uint32_t, SamplePoint> along;
  for (const SamplePoint& point : sample) along[partition->cell_of(point.x, point.y)] = point;
  ASSERT_EQ(along.size(), 256U);
  for (std::uint32_t i = 1; i < 256; ++i) {
    EXPECT_EQ(std::abs(along[i].x - along[i - 1].x) + std::abs(along[i].y - along[i - 1].y), 1);
  }
}

TEST(Partitioners, TheZOrderCurveInterleavesTheBits) {
  const auto partition = cut("z-order", lattice_sample(8, 8), 64);
  EXPECT_EQ(partition->cell_of(0b101, 0b011), 0b10'01'11U);
}

TEST(Partitioners, AnUnknownNameIsAUsageError) {
  EXPECT_THROW(make_partitioner("voronoi"), UsageError);
}

TEST(AssignToRanks, GivesACostlyCellARankOfItsOwnAndSpreadsEmptyOnes) {
  EXPECT_EQ(assign_to_ranks(std::vector<double>{1, 9, 2, 3, 0, 0}, 2),
            (std::vector<int>{1, 0, 1, 1, 0, 1}));
}

}  // namespace
}  // namespace geoshard
