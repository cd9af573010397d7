#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <vector>

#include "jobs/cluster/links/point_grid.hpp"
#include "jobs/cluster/segments/matches.hpp"
#include "jobs/cluster/segments/similarity.hpp"
#include "jobs/cluster/tracks/projection.hpp"
#include "jobs/cluster/tracks/stays.hpp"
#include "partitioners/time.hpp"

namespace geoshard::cluster {
namespace {

/// Links between two trajectories whose point i is at second i.
std::vector<Link> random_links(std::mt19937& random, std::uint32_t points, unsigned percent) {
  std::vector<Link> links;
  for (std::uint32_t own = 0; own < points; ++own) {
    for (std::uint32_t other = 0; other < points; ++other) {
      if (random() % 100 >= percent) continue;
      links.push_back({own, other, static_cast<std::uint32_t>(random() % (unit_weight + 1)),
                       static_cast<std::int32_t>(own - other)});
    }
  }
  return links;
}

TEST(LinkBlock, ReadsBackFromBothSides) {
  const std::vector<Link> links{
      {0, 0, 0, 0},  {1, 2, unit_weight, -64},           {1, 1, 7, 63},
      {2, 2, 7, 64}, {UINT32_MAX, 0, 1, -2'000'000'000}, {5, 1U << 31, 1, 2'000'000'000}};
  LinkEncoder encoder;
  encoder.start({{4, 3}, {9, 8}});
  for (const Link& link : links) encoder.add(link);

  std::vector<Link> decoded;
  EXPECT_EQ(decode_links(encoder.block(), 4, decoded).object, 8);
  EXPECT_EQ(decoded, links);
  EXPECT_EQ(decode_links(encoder.block(), 9, decoded).object, 3);
  for (std::size_t i = 0; i < links.size(); ++i) {
    const auto [own, other, weight, lag_s] = links[i];
    EXPECT_EQ(decoded[links.size() + i], (Link{other, own, weight, -lag_s}));
  }
}

TEST(LinkBlock, TakesFourBytesALinkOfAConvoy) {
  LinkEncoder encoder;
  encoder.start({});
  for (std::uint32_t i = 0; i < 100; ++i) encoder.add({i, i, 1234, 5});
  EXPECT_EQ(encoder.block().size(), sizeof(Pair) + 400);
}

TEST(Projection, RoundsAsTheFormulaDoes) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  Projection projection;
  for (int place = 0; place < 2000; ++place) {
    const double centre = 85 * unit(random);
    const double spread = 0.2 * std::cos(centre * radians_per_degree);
    for (int i = 0; i < 500; ++i) {
      const double lat = centre + spread * unit(random);
      ASSERT_EQ(projection.y_of(lat), std::floor(mercator_y(lat) + 0.5)) << lat;
    }
  }
  EXPECT_EQ(nearest_metre(-2.5), -2);
  EXPECT_EQ(nearest_metre(-2.51), -3);
}

using Ranges = std::array<std::uint32_t, 4>;

/// Straight from the definition: tries all pairs of index ranges.
std::set<Ranges> maximal_matches(const std::vector<Link>& links, std::uint32_t points) {
  std::vector<Ranges> matches;
  for (std::uint32_t n = 0; n < points * points * points * points; ++n) {
    const Ranges r{n % points, n / points % points, n / points / points % points,
                   n / points / points / points};
    if (r[0] > r[1] || r[2] > r[3]) continue;
    unsigned own = 0;
    unsigned other = 0;
    for (const Link& link : links) {
      if (link.own < r[0] || link.own > r[1] || link.other < r[2] || link.other > r[3]) continue;
      own |= 1U << link.own;
      other |= 1U << link.other;
    }
    if (own == (2U << r[1]) - (1U << r[0]) && other == (2U << r[3]) - (1U << r[2])) {
      matches.push_back(r);
    }
  }
  std::set<Ranges> maximal;
  for (const Ranges& r : matches) {
    const auto contains = [&](const Ranges& o) {
      return o != r && o[0] <= r[0] && o[1] >= r[1] && o[2] <= r[2] && o[3] >= r[3];
    };
    if (std::ranges::none_of(matches, contains)) maximal.insert(r);
  }
  return maximal;
}

TEST(Matcher, KeepsTheLongMaximalMatches) {
  constexpr std::uint32_t points = 9;
  std::vector<Fix> fixes(points);
  for (std::uint32_t i = 0; i < points; ++i) fixes[i].t = i;
  std::mt19937 random(2);
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<Link> links = random_links(random, points, 5 + trial % 49);
    const int delta_t_s = trial % 3;
    std::set<Ranges> expected = maximal_matches(links, points);
    std::erase_if(expected, [&](const Ranges& r) {
      return delta_t_s > 0 && std::min(r[1], r[3]) < std::max(r[0], r[2]) + delta_t_s;
    });
    if (trial % 2 == 0) std::ranges::shuffle(links, random);

    Matcher matcher(delta_t_s);
    std::set<Ranges> found;
    std::size_t kept = 0;
    for (const auto& [own, other, count] : matcher.keep_long_matches(fixes, links)) {
      found.insert({own.points.first, own.points.last, other.points.first, other.points.last});
      kept += count;
    }
    ASSERT_EQ(found, expected) << trial;
    EXPECT_EQ(links.size(), kept);
    EXPECT_TRUE(std::ranges::is_sorted(links, {}, &Link::own));
  }
}

TEST(Similarity, FindsTheHeaviestChain) {
  constexpr std::uint32_t points = 12;
  std::mt19937 random(3);
  Similarity similarity;
  for (int trial = 0; trial < 500; ++trial) {
    const std::vector<Link> links = random_links(random, points, 2 + trial % 60);
    if (links.empty()) continue;
    std::array<std::array<std::int64_t, points + 1>, points + 1> table{};
    for (const Link& link : links) table[link.own + 1][link.other + 1] = link.weight;
    for (std::uint32_t i = 1; i <= points; ++i) {
      for (std::uint32_t j = 1; j <= points; ++j) {
        table[i][j] =
            std::max({table[i - 1][j], table[i][j - 1], table[i - 1][j - 1] + table[i][j]});
      }
    }
    ASSERT_EQ(similarity.heaviest_chain(links), table[points][points]) << trial;
  }
}

TEST(PointGrid, OffersEveryLinkedPointOnce) {
  std::mt19937 random(4);
  const auto around_zero = [&] { return static_cast<std::int32_t>(random() % 101) - 50; };
  PointGrid grid;
  for (std::uint32_t trial = 0; trial < 200; ++trial) {
    std::vector<GridPoint> points;
    for (std::uint32_t i = 0; i <= trial; ++i) {
      points.push_back({{around_zero() / 4, around_zero(), around_zero()}, i % 7, i});
    }
    const std::int64_t radius = 1 + trial % 40;
    const std::int64_t eps_t_s = trial % 9;
    grid.build(points, level_of(radius), eps_t_s);
    for (const GridPoint& later : points) {
      std::multiset<std::uint32_t> expected;
      for (const auto& [fix, object, index, track] : points) {
        if (object != later.object && later.fix.t - fix.t <= eps_t_s &&
            std::pair(fix.t, object) < std::pair(later.fix.t, later.object) &&
            squared_distance(fix, later.fix) <= radius * radius) {
          expected.insert(index);
        }
      }
      std::multiset<std::uint32_t> found;
      const Probe probe(later.fix, later.object, radius, eps_t_s);
      grid.for_each_candidates(probe, [&](std::span<const GridPoint> candidates) {
        for (const GridPoint& point : candidates) {
          if (probe.links_to(point)) found.insert(point.index);
        }
      });
      ASSERT_EQ(found, expected) << trial;
    }
  }
}

TEST(Stays, NeedTheWholeTimeWithinTheRadius) {
  // Away and back by second 30, then a stay from second 40 to 80.
  const std::vector<Fix> fixes{{0, 0, 0},    {10, 90, 0},  {20, 50, 0},  {30, 0, 0},  {40, 200, 0},
                               {50, 210, 0}, {70, 190, 0}, {80, 200, 5}, {90, 211, 0}};
  const auto stays = find_stays(fixes, 10, 30, true);
  ASSERT_EQ(stays.size(), 1);
  EXPECT_EQ(stays[0].first, 4);
  EXPECT_EQ(stays[0].last, 7);
  EXPECT_TRUE(find_stays(fixes, 10, 41, true).empty());
}

TEST(TimePartition, CutsByWeightAndKeepsSlabsLongEnough) {
  std::vector<SampleTime> sample(100);
  for (int i = 0; i < 100; ++i) sample[i] = {i, i < 25 ? 3.0 : 1.0};
  const TimeSlabs halves = time_partition(sample, 2, 0);
  EXPECT_EQ(halves.slab_of(24), 0);
  EXPECT_EQ(halves.slab_of(25), 1);
  EXPECT_EQ(halves.slab_of(1000), 1);
  EXPECT_EQ(time_partition(sample, 50, 30).count(), 4);
  EXPECT_EQ(time_partition({}, 50, 0).count(), 1);
}

}  // namespace
}  // namespace geoshard::cluster
