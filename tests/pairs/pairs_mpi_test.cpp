#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <random>
#include <utility>

#include "geometry/globe/geodesic.hpp"
#include "mpi/messages.hpp"
#include "pairs/share.hpp"

namespace geoshard::pairs {
namespace {

using Scene = PerSide<std::vector<Box>>;
using RowPairs = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

constexpr std::uint64_t little_memory = 1 << 20;
constexpr std::uint64_t much_memory = 256 << 20;

/// Corners are whole numbers, so that many distances equal a margin. There is a crowded spot, and
/// there are wide rows, tall rows and rows far from all others.
Scene plane_scene(unsigned seed, PerSide<std::size_t> counts) {
  std::mt19937 random(seed);
  Scene scene;
  for (const Side side : both_sides) {
    while (scene[side].size() < counts[side]) {
      const unsigned kind = random() % 200;
      const unsigned spread = kind < 4 ? 3 : 1000;
      const double x = (random() % spread) + (kind == 4 ? 5000.0 * (side + 1) : 0);
      const double y = random() % spread;
      const double width = kind == 5 ? 900 : random() % 3;
      const double height = kind == 6 ? 900 : random() % 3;
      scene[side].push_back({x, y, x + width, y + height});
    }
  }
  return scene;
}

/// Points, of which many lie at or near the antimeridian and the poles.
Scene globe_scene(unsigned seed, std::size_t count) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> any(-1, 1);
  Scene scene;
  for (const Side side : both_sides) {
    while (scene[side].size() < count) {
      const unsigned kind = random() % 100;
      const auto near_end = [&](double end) {
        const double gap = random() % 10 == 0 ? 0 : std::abs(any(random));
        return std::copysign(end - gap, any(random));
      };
      const double x = kind < 20 ? near_end(180) : 180 * any(random);
      const double y = kind > 17 && kind < 24 ? near_end(90) : 85 * any(random);
      scene[side].push_back({x, y, x, y});
    }
  }
  return scene;
}

Point corner_of(const Box& box) { return {box.min_x, box.min_y}; }

template <class Holds>
RowPairs brute_force(const Scene& scene, const Holds& holds) {
  RowPairs found;
  for (std::size_t s = 0; s < scene[source].size(); ++s) {
    for (std::size_t t = 0; t < scene[target].size(); ++t) {
      if (holds(s, t)) found.emplace_back(s, t);
    }
  }
  return found;
}

RowPairs with_gaps_up_to(const Scene& scene, double gap) {
  return brute_force(scene, [&](std::size_t s, std::size_t t) {
    const Box& a = scene[source][s];
    const Box& b = scene[target][t];
    return a.min_x - b.max_x <= gap && b.min_x - a.max_x <= gap && a.min_y - b.max_y <= gap &&
           b.min_y - a.max_y <= gap;
  });
}

/// Ways to place the rows: in one group of cells and in many, in split cells, and block by block.
std::vector<RunOptions> placings() {
  return {{.memory_bytes = much_memory},
          {.memory_bytes = little_memory},
          {.partitioner = "broadcast", .memory_bytes = much_memory},
          {.partitioner = "grid", .partitions = 300, .memory_bytes = little_memory},
          {.partitioner = "hilbert", .memory_bytes = little_memory},
          {.partitioner = "str", .partitions = 2, .memory_bytes = little_memory}};
}

std::string describe(const RunOptions& run) {
  return fmt::format("partitioner '{}', {} bytes", run.partitioner, run.memory_bytes);
}

/// Only rank 0 compares with brute force, and no rank leaves a test before the others.
class TwoSides : public testing::Test {
 protected:
  void TearDown() override {
    comm_.barrier();
    if (!comm_.is_root()) return;
    for (const InputOptions& input : request_.inputs) std::remove(input.paths[0].c_str());
  }

  /// A box is written as its diagonal, with the id "SIDE ROW".
  void write(const Scene& scene, const std::string& crs = "") {
    const std::string stem =
        comm_.broadcast(testing::TempDir() + "pairs" + std::to_string(getpid()));
    for (const Side side : both_sides) {
      request_.inputs[side] = {.paths = {stem + name_of(side) + ".csv"}, .crs = crs};
      if (!comm_.is_root()) continue;
      std::ofstream file(request_.inputs[side].paths[0]);
      file << "id,geometry\n";
      for (std::size_t row = 0; row < scene[side].size(); ++row) {
        const Box& box = scene[side][row];
        file << name_of(side) << ' ' << row << ','
             << (box.width() + box.height() == 0
                     ? fmt::format("POINT({} {})\n", box.min_x, box.min_y)
                     : fmt::format("\"LINESTRING({} {},{} {})\"\n", box.min_x, box.min_y, box.max_x,
                                   box.max_y));
      }
    }
    comm_.barrier();
  }

  Summary with_share(const RunOptions& run,
                     FunctionRef<void(Job&, const Placement&, Share&)> work) {
    return run_job(MPI_COMM_WORLD, run, [&](Job& job) {
      OpenSides inputs = open_sides(job, request_);
      const Conditions conditions(request_, inputs);
      Sides sides = read_sides(job, request_, inputs);
      restate(job, sides[source], [&](const Record& /*record*/, Restated& row) {
        row.margin = margin_;
        row.margin_on_ground = sides[source].in_degrees;
      });
      Placement placement(job, request_, sides);
      Share share(job, request_, conditions, placement, sides);
      work(job, placement, share);
    });
  }

  /// All ranks' items in order, on rank 0.
  template <class Item>
  std::vector<Item> merged(const std::vector<Item>& own) const {
    std::vector<Item> all;
    for (const auto& part : gather(comm_, own)) all.insert(all.end(), part.begin(), part.end());
    std::ranges::sort(all);
    return all;
  }

  RowPairs candidates(const RunOptions& run) {
    RowPairs own;
    with_share(run, [&](Job&, const Placement&, Share& share) {
      share.for_each_batch(Share::Pass::last, [&](Batch& batch) {
        share.find_candidates(batch, [&](Pair pair) {
          own.emplace_back(batch.record(source, pair).row, batch.record(target, pair).row);
        });
      });
    });
    return merged(own);
  }

  Comm comm_{MPI_COMM_WORLD};
  Request request_;
  double margin_ = 0;
};

TEST_F(TwoSides, AMarginOnThePlaneFindsEachPairWithinItOnce) {
  const Scene scene = plane_scene(2, {5000, 5000});
  write(scene);
  margin_ = 7;
  const RowPairs expected = comm_.is_root() ? with_gaps_up_to(scene, 7) : RowPairs();
  for (const RunOptions& run : placings()) {
    EXPECT_TRUE(candidates(run) == expected) << describe(run);
  }
}

TEST_F(TwoSides, AnEndlessMarginPairsEveryRowWithEveryAlgorithm) {
  const Scene scene = plane_scene(3, {40, 50});
  write(scene);
  margin_ = HUGE_VAL;
  const RowPairs expected = comm_.is_root() ? with_gaps_up_to(scene, HUGE_VAL) : RowPairs();
  for (const std::string& name : algorithm_names()) {
    request_.algorithm = name;
    EXPECT_TRUE(candidates({.partitioner = "kdb"}) == expected) << name;
  }
}

TEST_F(TwoSides, AMarginOnTheGroundReachesAcrossTheAntimeridianAndThePoles) {
  constexpr double margin_m = 60'000;
  const Scene scene = globe_scene(4, 4000);
  write(scene, "EPSG:4326");
  margin_ = margin_m;
  PerSide<std::vector<SurfacePoint>> points;
  for (const Side side : both_sides) {
    for (const Box& box : scene[side]) points[side].emplace_back(corner_of(box));
  }
  const auto is_near = [&](std::size_t s, std::size_t t) {
    return is_within(points[source][s], points[target][t], margin_m);
  };
  const RowPairs expected = comm_.is_root() ? brute_force(scene, is_near) : RowPairs();
  for (const RunOptions& run : placings()) {
    const RowPairs found = candidates(run);
    EXPECT_TRUE(std::ranges::includes(found, expected)) << describe(run);
    EXPECT_TRUE(std::ranges::adjacent_find(found) == found.end()) << describe(run);
    EXPECT_LE(found.size(), 4 * expected.size()) << describe(run);
  }
}

}  // namespace
}  // namespace geoshard::pairs
