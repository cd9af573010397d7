#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

#include "jobs/hexbin/geohex.hpp"
#include "jobs/hexbin/grid.hpp"
#include "support/shared_data.hpp"

namespace geoshard::hexbin {
namespace {

using geohex::Zone;

struct Vector {
  std::vector<std::string> fields;

  double operator[](std::size_t i) const { return std::stod(fields[i]); }
  int integer(std::size_t i) const { return std::stoi(fields[i]); }
  Zone zone() const { return geohex::zone_at((*this)[1], (*this)[0], integer(2)); }
};

class Vectors : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SHARED_DATA(); }

  std::vector<Vector> read(const std::string& name) {
    std::ifstream file(test::shared_path("data/geohex/testdata_" + name + "_v3.2.csv"));
    std::vector<Vector> all;
    for (std::string line; file >> line; ++rows_read) {
      std::istringstream fields(line);
      all.emplace_back();
      for (std::string field; std::getline(fields, field, ',');) all.back().fields.push_back(field);
    }
    return all;
  }

  int rows_read = 0;
};

std::string code_of(const Zone& zone) {
  std::string code;
  geohex::append_code(code, geohex::code_number(zone), zone.level);
  return code;
}

/// By the path that the job takes.
std::string located_code(double lon, double lat, int level) {
  static const auto grid = make_grid("geohex");
  std::vector<Place> places;
  grid->locate({&lon, 1}, {&lat, 1}, {&level, 1}, {&places, 1});
  std::string code;
  if (places[0] != no_place) grid->append_code(code, grid->cell_at(places[0]));
  return code;
}

void expect_at(Point point, double lat, double lon) {
  EXPECT_NEAR(point.y, lat, 1e-11);
  EXPECT_NEAR(point.x, lon, 1e-11);
}

Point centre_of(const Zone& zone) {
  const auto corners = geohex::corners(zone);
  return geohex::middle(corners[0], corners[3]);
}

TEST_F(Vectors, AllOfTheStandardsMatch) {
  for (const Vector& v : read("getXYByLocation")) {
    EXPECT_EQ(v.zone(), (Zone{v.integer(2), v.integer(3), v.integer(4)}));
  }
  for (const Vector& v : read("getZoneByLocation")) {
    EXPECT_EQ(code_of(v.zone()), v.fields[3]);
    EXPECT_EQ(located_code(v[1], v[0], v.integer(2)), v.fields[3]);
  }
  for (const Vector& v : read("getZoneByCode")) {
    const auto zone = geohex::parse_code(v.fields[3]);
    ASSERT_TRUE(zone) << v.fields[3];
    EXPECT_EQ(zone->level, v.integer(2));
    expect_at(centre_of(*zone), v[0], v[1]);
  }
  for (const Vector& v : read("getZoneByXY")) {
    const Zone zone = geohex::wrapped({v.integer(4), v.integer(0), v.integer(1)});
    EXPECT_EQ(code_of(zone), v.fields[5]);
    expect_at(centre_of(zone), v[2], v[3]);
  }
  for (const Vector& v : read("adjustXY")) {
    EXPECT_EQ(geohex::wrapped({v.integer(2), v.integer(0), v.integer(1)}),
              (Zone{v.integer(2), v.integer(3), v.integer(4)}));
  }
  for (const Vector& v : read("getHexSize")) {
    EXPECT_NEAR(geohex::hex_size(v.integer(2)) / v[3], 1, 1e-14);
  }
  for (const Vector& v : read("getHexCoords")) {
    const auto corners = geohex::corners(v.zone());
    for (std::size_t i = 0; i < 6; ++i) expect_at(corners[i], v[3 + (2 * i)], v[4 + (2 * i)]);
  }
  EXPECT_EQ(rows_read, 10530);
}

TEST(Geohex, TheQuickPathAgreesWithTheStandardEvenBesideBorders) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  int decided = 0;
  constexpr int trials = 400'000;
  for (int trial = 0; trial < trials; ++trial) {
    const int level = trial % 16;
    Point at{180 * unit(random), geohex::latitude_limit * std::cbrt(unit(random))};
    if (trial % 3 == 0) {
      const Point corner = geohex::corners(geohex::zone_at(at.x, at.y, level))[random() % 6];
      const double nudge = std::pow(10, -11 + (4 * unit(random)));
      at = {corner.x + (nudge * unit(random)), corner.y + (nudge * unit(random))};
      if (std::abs(at.x) > 180 || std::abs(at.y) > geohex::latitude_limit) continue;
    }
    const Zone exact = geohex::zone_at(at.x, at.y, level);
    if (Zone quick; geohex::Locator(level).find(geohex::project(at.x, at.y), quick)) {
      ASSERT_EQ(quick, exact) << at.x << ' ' << at.y;
      ++decided;
    }
    ASSERT_EQ(geohex::parse_code(located_code(at.x, at.y, level)), exact) << at.x << ' ' << at.y;
  }
  EXPECT_GT(decided, trials * 0.66);
}

TEST(Geohex, HandlesTheEdgesOfTheMap) {
  EXPECT_EQ(located_code(180, 0, 3), "QU000");
  EXPECT_EQ(located_code(-180, 0, 3), "QU000");
  EXPECT_EQ(located_code(-62, -80, 1), "Bc8");
  EXPECT_EQ(geohex::parse_code("Bc8"), (Zone{1, -23, -14}));
  EXPECT_EQ(located_code(0, 90, 5), "");
  EXPECT_EQ(located_code(10, -86.96, 5), "");
}

TEST(Geohex, RefusesMalformedCodes) {
  for (const char* code : {"", "X", "OY9", "zz", "dd", "AJ", "XM4x", "XM4885487361627220"}) {
    EXPECT_FALSE(geohex::parse_code(code)) << code;
  }
}

}  // namespace
}  // namespace geoshard::hexbin
