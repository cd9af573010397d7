#include "geometry/validity.hpp"

#include <geos_c.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numbers>

#include "geometry/exact_relate.hpp"
#include "geometry/geos.hpp"
#include "geometry/relate/relate.hpp"
#include "geometry/scenes.hpp"
#include "geometry/shape.hpp"
#include "geometry/validity/plain_area.hpp"

namespace geoshard::test {
namespace {

bool geos_calls_valid(GeometryView geometry) {
  static const GEOSContextHandle_t handle = GEOS_init_r();
  return GEOSisValid_r(handle, GeosGeometry(geometry).get()) == 1;
}

std::string repaired(std::string_view wkt, Collapsed collapsed = Collapsed::keep) {
  GeometryBuilder builder;
  return Owned(repair(read_wkt(wkt, builder), builder, collapsed)).wkt();
}

/// A ring round a centre whose radius wanders, with a few points thrown off their course.
void add_blob(GeometryBuilder& builder, std::mt19937& random, Point centre, double radius) {
  const int points = 3 + static_cast<int>(random() % (random() % 4 == 0 ? 400 : 20));
  std::uniform_real_distribution<double> any(-1, 1);
  const double step = random() % 2 == 0 ? 0x1p-30 : 0x1p-6;
  for (int i = 0; i < points; ++i) {
    const double slip = random() % (4 * points) == 0 ? any(random) * (1 + random() % points) : 0;
    const double angle = 2 * std::numbers::pi * (i + slip) / points;
    const double reach = radius * (1 + any(random) / 8) / step;
    builder.add({centre.x + step * std::round(reach * std::cos(angle)),
                 centre.y + step * std::round(reach * std::sin(angle))});
  }
  builder.add(builder.open_points()[0]);
}

TEST(Validity, NamesEachKindOfFlaw) {
  const std::string frame = "(0 0,9 0,9 9,0 9,0 0)";
  const std::map<std::string, std::string> flaws = {
      {"POLYGON((0 0,2 2,2 0,0 2,0 0))", "Self-intersection[1 1]"},
      {"MULTIPOLYGON((" + frame + "),((7 3,11 3,11 7,7 3)))", "Self-intersection[9 3]"},
      {"POLYGON((0 0,4 0,4 4,2 0,0 4,0 0))", "Ring Self-intersection[2 0]"},
      {"POLYGON((0 0,1 1,1 1,0 0))", "Too few points in geometry component[0 0]"},
      {"MULTILINESTRING((0 0,1 1),(2 3,2 3))", "Too few points in geometry component[2 3]"},
      {"POLYGON(" + frame + ",(10 1,12 1,12 2,10 1))", "Hole lies outside shell[10 1]"},
      {"POLYGON(" + frame + ",(1 1,8 1,8 8,1 1),(5 2,7 2,7 4,5 2))", "Holes are nested[5 2]"},
      {"MULTIPOLYGON((" + frame + "),((1 1,2 1,2 2,1 1)))", "Nested shells[1 1]"},
      {"POLYGON(" + frame + ",(0 4,4 3,9 4,4 5,0 4))", "Interior is disconnected[9 4]"},
  };
  for (const auto& [wkt, flaw] : flaws) EXPECT_EQ(invalidity_of(from_wkt(wkt).view()), flaw) << wkt;
}

TEST(Validity, EqualsGeosOnALattice) {
  std::uint64_t valid = 0;
  const std::uint64_t cases = cases_wanted(40'000);
  for (std::uint32_t seed = 0; seed < cases / 16; ++seed) {
    // Relatives of what we call valid lie on both sides of the line, and close to it.
    Lattice careful(seed, 2 + seed % 9, true);
    Lattice careless(seed, 2 + seed % 9, false);
    for (int i = 0; i < 4; ++i) {
      const Owned area = careful.area();
      for (const Owned& shape :
           {area, careless.relative_of(area.view()), careless.area(), careless.collection()}) {
        const bool expected = geos_calls_valid(shape.view());
        ASSERT_EQ(!invalidity_of(shape.view()), expected) << shape.wkt();
        valid += expected ? 1 : 0;
      }
    }
  }
  EXPECT_GT(valid, cases / 3);
  EXPECT_LT(valid, cases / 3 * 2);
}

TEST(Validity, EqualsGeosOnLongAndNestedRings) {
  std::mt19937 random(1);
  GeometryBuilder builder;
  PlainAreaProof proof;
  std::uint64_t valid = 0;
  std::uint64_t proven = 0;
  const std::uint64_t cases = cases_wanted(40'000) / 8;
  for (std::uint64_t i = 0; i < cases; ++i) {
    for (int ring = 0, rings = 1 + static_cast<int>(random() % 5); ring < rings; ++ring) {
      const Point centre{random() % 4 == 0 ? 1.0 * (random() % 40) : 0, 0};
      add_blob(builder, random, centre,
               std::pow(0.45, random() % 4 == 0 ? random() % 5 : ring) * 16);
      const bool is_hole = ring > 0 && (ring % 2 == 1) == (random() % 5 > 0);
      builder.end_part(is_hole ? Part::Kind::hole : Part::Kind::shell);
    }
    const Owned shape(builder.finish(GeometryType::multi_polygon));
    const bool expected = geos_calls_valid(shape.view());
    ASSERT_EQ(!invalidity_of(shape.view()), expected) << shape.wkt();
    valid += expected ? 1 : 0;
    proven += proof.holds(shape.view(), 0, shape.view().parts().size()) ? 1 : 0;
  }
  EXPECT_GT(valid, cases / 4);
  EXPECT_LT(valid, cases / 4 * 3);
  EXPECT_GT(proven, valid / 2);
}

TEST(Validity, SweepsAStarWhoseSpikesDefeatBoxes) {
  for (const bool crossed : {false, true}) {
    constexpr int points = 100'000;
    GeometryBuilder builder;
    for (int i = 0; i <= points; ++i) {
      const int slip = crossed && i == 70'001 ? 3 : 0;
      const double angle = 2 * std::numbers::pi * (i % points + slip) / points;
      const double radius = i % 2 == 0 ? 1 : 1000;
      builder.add({radius * std::cos(angle), radius * std::sin(angle)});
    }
    builder.end_part(Part::Kind::shell);
    EXPECT_EQ(invalidity_of(builder.finish(GeometryType::polygon)).has_value(), crossed);
  }
}

/// The rings of one polygon, to be read by the definition.
struct Rings {
  Rings(GeometryView polygons, const Member& member) {
    const auto alone = [&](std::size_t part) {
      GeometryBuilder builder;
      add_part(builder, polygons.points_of(part), Part::Kind::shell);
      return Owned(repair(builder.finish(GeometryType::polygon), builder, Collapsed::drop));
    };
    exact::add_segments(shell, polygons.points_of(member.begin));
    const Owned area = alone(member.begin);
    if (area.view().empty()) return;
    PreparedGeometry prepared(area.view());
    for (std::size_t part = member.begin + 1; part < member.end; ++part) {
      const bool cuts = Relater().holds(Relation::intersects, prepared, alone(part).view());
      exact::add_segments((cuts ? holes : islands).emplace_back(), polygons.points_of(part));
    }
  }

  bool hold(const exact::Spot& spot) const {
    const auto encloses = [&](const auto& ring) { return exact::winding_of(ring, spot) != 0; };
    return (encloses(shell) && std::ranges::none_of(holes, encloses)) ||
           std::ranges::any_of(islands, encloses);
  }

  exact::Segments shell;
  std::vector<exact::Segments> holes;
  std::vector<exact::Segments> islands;
};

TEST(Repair, GivesTheUnionOfTheShellsLessTheHolesOnALattice) {
  GeometryBuilder builder;
  for (std::uint32_t seed = 0; seed < cases_wanted(40'000) / 20; ++seed) {
    const int side = 2 + static_cast<int>(seed % 5);
    const Owned broken = Lattice(seed, side, false).area();
    if (broken.view().type() == GeometryType::collection) continue;
    const Owned mended(repair(broken.view(), builder, Collapsed::drop));
    ASSERT_TRUE(geos_calls_valid(mended.view())) << broken.wkt();
    Shape area(mended.view());
    std::vector<Rings> polygons;
    for_each_member(broken.view(),
                    [&](const Member& one) { polygons.emplace_back(broken.view(), one); });
    for (int i = 0; i < 16 * side * side; ++i) {
      // In 8192ths of a unit, and off every line through two points of the lattice.
      const exact::Spot spot{i % (4 * side) * 2048 + 1009, i / (4 * side) * 2048 + 701, 1024};
      ASSERT_EQ(area.locate({spot.x / 8192.0, spot.y / 8192.0}) == Location::interior,
                std::ranges::any_of(polygons, [&](const Rings& rings) { return rings.hold(spot); }))
          << broken.wkt() << " became " << mended.wkt();
    }
  }
}

TEST(Repair, KeepsALobeThatGeosLoses) {
  const Owned mended = from_wkt(repaired(
      "POLYGON((-73.9968 40.6016,-73.9992 40.6,-73.9984 40.6,-74 40.6032,-73.9984 40.6,-74 40.6032,"
      "-73.9992 40.6016,-74 40.6,-74 40.6,-73.9968 40.6016))"));
  EXPECT_EQ(Shape(mended.view()).locate({-73.9992, 40.6009}), Location::interior);
}

TEST(Repair, KeepsAFaceBesideEdgesThatRoundingLaysOnEachOther) {
  const Owned mended = from_wkt(repaired(
      "POLYGON((-73.9984 40.6024,-73.9976 40.6032,-73.9992 40.6016,-73.9984 40.6,-74 40.6024,"
      "-74 40.6008,-73.996 40.6032,-73.996 40.6048,-73.9984 40.6024))"));
  EXPECT_EQ(Shape(mended.view()).locate({-73.997, 40.603}), Location::interior);
}

TEST(Repair, KeepsWhatHasCollapsedAsTheLinesAndPointsThatItIs) {
  EXPECT_EQ(repaired("LINESTRING(1 2,1 2)"), "POINT (1 2)");
  EXPECT_EQ(repaired("MULTILINESTRING((0 0,2 2),(1 1,1 1))"), "MULTILINESTRING ((0 0,2 2))");
  EXPECT_EQ(repaired("MULTILINESTRING((0 0,2 2),(1 0,1 0))"),
            "GEOMETRYCOLLECTION (LINESTRING (0 0,2 2),POINT (1 0))");
  EXPECT_EQ(repaired("POLYGON((0 0,1 1,2 2,0 0))"), "LINESTRING (0 0,1 1,2 2,0 0)");
  EXPECT_EQ(repaired("POLYGON((0 0,1 1,2 2,0 0))", Collapsed::drop), "POLYGON EMPTY");
  EXPECT_EQ(repaired("POLYGON((0 0,1 0,1 1,0 0),(0 0,1 0,1 1,0 0))"), "POLYGON EMPTY");
  EXPECT_EQ(repaired("GEOMETRYCOLLECTION(POLYGON((0 0,1 0,1 1,0 0)),LINESTRING(5 5,5 5))"),
            "GEOMETRYCOLLECTION (POLYGON ((0 0,1 0,1 1,0 0)),POINT (5 5))");
}

}  // namespace
}  // namespace geoshard::test
