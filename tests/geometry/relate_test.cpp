#include "geometry/relate/relate.hpp"

#include <geos_c.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <set>

#include "geometry/exact_relate.hpp"
#include "geometry/indexes/area_index.hpp"
#include "geometry/indexes/zone_index.hpp"
#include "geometry/orientation.hpp"
#include "geometry/scenes.hpp"
#include "geoshard/error.hpp"
#include "support/shared_data.hpp"

namespace geoshard::test {
namespace {

constexpr bool has_relate_ng = GEOS_VERSION_MAJOR > 3 || GEOS_VERSION_MINOR >= 13;

std::string matrix_of(Relater& relater, const Owned& a, const Owned& b) {
  PreparedGeometry prepared(a.view());
  return std::string(relater.relate(prepared, b.view()).text());
}

/// What a relater answers, or that it fails, and by which path.
std::string outcome(Relater& relater, PreparedGeometry& a, GeometryView b, bool transpose) {
  const std::uint64_t before = relater.counts().geos_pairs;
  try {
    const Matrix matrix = transpose ? relater.relate(a, b).transposed() : relater.relate(a, b);
    return std::string(matrix.text()) + (relater.counts().geos_pairs > before ? " by GEOS" : "");
  } catch (const Error&) {
    return "fails";
  }
}

std::string relations_of(std::string_view matrix) {
  std::string names;
  for (const Relation relation : all_relations) {
    if (Matrix(matrix).holds(relation)) names += std::string(name_of(relation)) + " ";
  }
  return names;
}

TEST(Matrix, GivesTheRelationsOfEachPairOfDimensions) {
  EXPECT_EQ(relations_of("2FFF1FFF2"), "contains coveredby covers equals intersects within ");
  EXPECT_EQ(relations_of("212101212"), "intersects overlaps ");
  EXPECT_EQ(relations_of("FF2F11212"), "intersects touches ");
  EXPECT_EQ(relations_of("FF2FF1212"), "");
  EXPECT_EQ(relations_of("101FF0212"), "crosses intersects ");
  EXPECT_EQ(relations_of("1F20F1102"), "crosses intersects ");
  EXPECT_EQ(relations_of("F1FF0F212"), "coveredby intersects touches ");
  EXPECT_EQ(relations_of("0F1FF0102"), "crosses intersects ");
  EXPECT_EQ(relations_of("1010F0102"), "intersects overlaps ");
  EXPECT_EQ(relations_of("0F0FFF0F2"), "intersects overlaps ");
  EXPECT_EQ(relations_of("0F0FFF102"), "crosses intersects ");
  EXPECT_EQ(relations_of("0FFFFF102"), "coveredby intersects within ");
  EXPECT_EQ(relations_of("0F2FF1FF2"), "contains covers intersects ");
  EXPECT_EQ(relations_of("FFFFFFFF2"), "");
}

TEST(Orientation, IsExactWhereRoundingIsNot) {
  // Near (0.5, 0.5) the side of the diagonal is the sign of j - i.
  for (const double scale : {1.0, 0x1p-1020, 0x1p1018}) {
    for (int i = 0; i < 64; ++i) {
      for (int j = 0; j < 64; ++j) {
        const Point point{(0.5 + i * 0x1p-53) * scale, (0.5 + j * 0x1p-53) * scale};
        ASSERT_EQ(orientation(point, {12 * scale, 12 * scale}, {24 * scale, 24 * scale}),
                  (j > i) - (j < i));
      }
    }
  }
  EXPECT_EQ(orientation({-1e308, -1e308}, {1e308, 1e308}, {0, 5e-324}), 1);
  EXPECT_EQ(orientation({-1e308, -1e308}, {1e308, 1e308}, {5e-324, 0}), -1);
  EXPECT_EQ(orientation({-1e308, -1e308}, {1e308, 1e308}, {5e-324, 5e-324}), 0);
}

TEST(Orientation, AgreesWithIntegersOnNearlyCollinearPoints) {
  std::mt19937_64 random(1);
  const auto any = [&](int bits) { return static_cast<std::int64_t>(random()) >> (64 - bits); };
  for (int i = 0; i < 100'000; ++i) {
    const std::int64_t x = any(50), y = any(50), dx = any(40), dy = any(40), times = any(10);
    const std::int64_t off_x = any(1), off_y = any(1);
    const auto point = [](std::int64_t px, std::int64_t py) {
      return Point{px * 0x1p-30, 1.0 * py};
    };
    const std::int64_t cross = dx * off_y - dy * off_x;
    ASSERT_EQ(exact_orientation(point(x, y), point(x + dx, y + dy),
                                point(x + times * dx + off_x, y + times * dy + off_y)),
              (cross > 0) - (cross < 0));
  }
}

TEST(Relate, GivesTheMatricesOfTheGeosTestSuite) {
  REQUIRE_SHARED_DATA();
  std::ifstream file(shared_path("data/join/relate/relate_cases.tsv"));
  std::string a, b, expected, name;
  std::getline(file, name);
  Relater kernel;
  Relater geos(RelateEngine::geos);
  while (std::getline(file, a, '\t') && std::getline(file, b, '\t') &&
         std::getline(file, expected, '\t') && std::getline(file, name)) {
    const Owned first = from_wkt(a);
    const Owned second = from_wkt(b);
    EXPECT_EQ(matrix_of(kernel, first, second), expected) << name;
    if (has_relate_ng) {
      EXPECT_EQ(matrix_of(geos, first, second), expected) << name;
    }
  }
  EXPECT_EQ(kernel.counts().pairs, 641);
  EXPECT_EQ(kernel.counts().geos_pairs, 0);
}

TEST(Relate, IsRightWhereGeos314IsWrong) {
  Relater relater;
  // (1 0) is a boundary point of the line, and away from the point. GEOS: FF10FFFF2.
  EXPECT_EQ(
      matrix_of(relater, from_wkt("MULTILINESTRING((1 2,2 1),(1 0,1 2))"), from_wkt("POINT(2 1)")),
      "FF10F0FF2");
  // The line lies on the shell, where a hole touches that. GEOS: 11FF0F212.
  const Owned holed = from_wkt("POLYGON((0 0,4 0,4 4,0 4,0 0),(2 2,3 3,0 3,2 2))");
  EXPECT_EQ(matrix_of(relater, from_wkt("LINESTRING(0 1,0 4)"), holed), "F1FF0F212");
  // A polygon lies within its own shell. GEOS: 21211F2F2.
  EXPECT_EQ(matrix_of(relater, holed, from_wkt("POLYGON((0 0,4 0,4 4,0 4,0 0))")), "2FF11F2F2");
  // One more vertex on a segment that the line crosses leaves it the same line. GEOS: 1F1F0F1F2.
  EXPECT_EQ(matrix_of(relater, from_wkt("LINESTRING(1 1,2 2,0 2,1 1.5,2 1)"),
                      from_wkt("LINESTRING(1 1,2 2,0 2,2 1)")),
            "1FFF0FFF2");
}

TEST(Relate, RoundsACrossingWithinRoundingOfAVertexAsGeosDoes) {
  Relater relater;
  EXPECT_EQ(matrix_of(relater, from_wkt("LINESTRING(58.738613 37.661952,58.734997 37.657496)"),
                      from_wkt("LINESTRING(58.735 37.6575,58.73167 37.65306)")),
            "1F1FF0102");
  // Two streets of a census file, whose common end differs in the last place.
  EXPECT_EQ(
      matrix_of(relater,
                from_wkt("LINESTRING(-76.56685399999999 36.270956999999996,-76.566971 36.270769)"),
                from_wkt("LINESTRING(-76.56697099999998 36.270769,"
                         "-76.56759799999999 36.27078199999999)")),
      "FF10F0102");
}

TEST(Relate, TakesACrossingThroughATouchingHoleForANode) {
  Relater relater;
  // The line enters the hole just where that touches the shell, so it never meets the interior.
  EXPECT_EQ(matrix_of(relater, from_wkt("LINESTRING(2 -1,2 1)"),
                      from_wkt("POLYGON((0 0,4 0,4 4,0 4,0 0),(2 0,3 2,1 2,2 0))")),
            "F01FF0212");
  EXPECT_EQ(relater.counts().geos_pairs, 0);
}

TEST(Relate, TakesALineOfNoLengthForAPoint) {
  Relater relater;
  const Owned square = from_wkt("POLYGON((0 0,2 0,2 2,0 2,0 0))");
  EXPECT_EQ(matrix_of(relater, from_wkt("LINESTRING(1 1,1 1)"), square), "0FFFFF212");
  EXPECT_EQ(matrix_of(relater, from_wkt("MULTILINESTRING((1 1,1 1),(3 3,4 4))"), square),
            "0F1FF0212");
}

TEST(Relate, PlacesTheCrossingsOfMembersExactly) {
  Relater relater;
  // The upper edges cross at (1/3, 1/3), which no double holds, and form a notch there.
  const Owned notched = from_wkt(
      "GEOMETRYCOLLECTION(POLYGON((-3 -3,3 -1,-3 2,-3 -3)),POLYGON((-1 -3,3 -3,3 7,-1 -3)))");
  const auto along = [&](const char* line) { return matrix_of(relater, notched, from_wkt(line)); };
  // The first line passes from one member to the other just through it, the others a hair beside.
  EXPECT_EQ(along("LINESTRING(-1 0,1 0.5)"), "1020F1FF2");
  EXPECT_EQ(along("LINESTRING(-1 0,1 0.49999999999999994)"), "102FF1FF2");
  EXPECT_EQ(along("LINESTRING(-1 0,1 0.5000000000000001)"), "1020F11F2");
}

TEST(Relate, EqualsTheDefinitionForCollectionsOnALattice) {
  Relater relater;
  std::set<std::string> matrices;
  for (std::uint32_t seed = 0; relater.counts().pairs < 2 * cases_wanted(4000); ++seed) {
    Lattice lattice(seed, 2 + seed % 5, true);
    const Owned a = lattice.collection();
    PreparedGeometry prepared(a.view());
    for (int i = 0; i < 8; ++i) {
      const Owned b = i % 4 == 0 ? lattice.collection() : lattice.any();
      const Matrix expected = exact::relate(a.view(), b.view());
      ASSERT_EQ(relater.relate(prepared, b.view()).text(), expected.text())
          << a.wkt() << " and " << b.wkt();
      const Relation relation = all_relations[lattice.below(all_relations.size())];
      ASSERT_EQ(relater.holds(relation, prepared, b.view()), expected.holds(relation));
      matrices.emplace(expected.text());
    }
  }
  EXPECT_GT(matrices.size(), 150);
  EXPECT_EQ(relater.counts().geos_pairs, 0);
}

TEST(Relate, TakesAdjoiningMembersForTheirUnion) {
  std::mt19937 random(3);
  GeometryBuilder builder;
  const Owned cells = loose_cells(random, 20);
  const Owned joined(repair(cells.view(), builder));
  add_parts(builder, cells.view(), 0, cells.view().parts().size());
  const Owned collection(builder.finish(GeometryType::collection));
  Relater relater;
  EXPECT_EQ(matrix_of(relater, collection, joined), "2FFF1FFF2");
  Lattice lattice(3, 20, true);
  for (const Owned& other : lattice.scene(200)) {
    ASSERT_EQ(matrix_of(relater, collection, other), matrix_of(relater, joined, other))
        << other.wkt();
  }
}

TEST(Relate, FindsTheOneOverlapOfTangledLines) {
  std::mt19937 random(4);
  // With a point on it, a line is a collection of mixed dimensions that holds the same points.
  const auto tangle = [&](std::initializer_list<Point> middle, bool with_point) {
    GeometryBuilder builder;
    for (int i = 0; i < 3000; ++i) {
      builder.add({random() * 0x1p-29, random() * 0x1p-29});
      if (i == 2900) std::ranges::for_each(middle, [&](Point point) { builder.add(point); });
    }
    builder.end_part(Part::Kind::line);
    if (with_point) add_part(builder, {middle.begin(), 1}, Part::Kind::point);
    return Owned(builder.finish(GeometryType::collection));
  };
  Relater relater;
  for (const bool mixed : {false, true}) {
    const auto matrix = [&](std::initializer_list<Point> a, std::initializer_list<Point> b) {
      const Owned first = tangle(a, mixed);
      return matrix_of(relater, first, tangle(b, false));
    };
    EXPECT_EQ(matrix({{1, 1}, {4, 2}}, {{4, 2}, {7, 3}}), "0F1FF0102");
    EXPECT_EQ(matrix({{1, 1}, {4, 2}}, {{7, 3}, {2.5, 1.5}}), "1F1FF0102");
    EXPECT_EQ(matrix({{1, 1}, {1, 4}}, {{1, 3}, {1, 7}}), "1F1FF0102");

    const Owned whole = tangle({{1, 1}}, mixed);
    GeometryBuilder builder;
    add_part(builder, whole.view().points().subspan(100, 2000), Part::Kind::line);
    EXPECT_EQ(matrix_of(relater, whole, Owned(builder.finish(GeometryType::line_string))),
              "101FF0FF2");
  }
}

TEST(Relate, EqualsTheDefinitionOnALattice) {
  const std::uint64_t pairs = cases_wanted(30'000);
  Relater kernel;
  Relater geos(RelateEngine::geos);
  std::set<std::string> matrices;
  std::uint64_t geos_errors = 0;
  for (std::uint32_t seed = 0; geos.counts().pairs < pairs; ++seed) {
    const std::vector<Owned> scene = Lattice(seed, 2 + seed % 5, true).scene(16);
    for (std::size_t i = 0; i < scene.size(); ++i) {
      PreparedGeometry a(scene[i].view());
      for (std::size_t j = 0; j < i; ++j) {
        const GeometryView b = scene[j].view();
        const Matrix expected = exact::relate(a.view(), b);
        const auto both = [&] { return scene[i].wkt() + " and " + scene[j].wkt(); };
        ASSERT_EQ(kernel.relate(a, b).text(), expected.text()) << both();
        for (const Relation relation : all_relations) {
          ASSERT_EQ(kernel.holds(relation, a, b), expected.holds(relation))
              << name_of(relation) << " of " << both();
        }
        matrices.emplace(expected.text());
        try {
          if (geos.relate(a, b) != expected) ++geos_errors;
        } catch (const Error&) {
          ++geos_errors;
        }
      }
    }
  }
  std::cout << geos.counts().pairs << " pairs, " << matrices.size() << " different matrices, "
            << geos_errors << " that GEOS gets wrong\n";
  EXPECT_EQ(kernel.counts().geos_pairs, 0);
  EXPECT_GT(matrices.size(), 200);
  // GEOS vouches for the reference, though it errs on some of these shapes (docs/relate.md).
  EXPECT_LT(geos_errors, geos.counts().pairs / 20);
}

TEST(Relate, DependsOnThePairAloneEvenIfInvalid) {
  for (std::uint32_t seed = 0; seed < 160; ++seed) {
    const RelateEngine engine = seed % 4 == 0 ? RelateEngine::geos : RelateEngine::kernel;
    Relater seasoned(engine);
    const std::vector<Owned> scene = Lattice(seed, 2 + seed % 5, false).scene(16);
    for (const Owned& a : scene) {
      PreparedGeometry kept(a.view());
      for (const Owned& b : scene) {
        Relater fresh(engine);
        PreparedGeometry other(b.view());
        ASSERT_EQ(outcome(seasoned, kept, b.view(), false), outcome(fresh, other, a.view(), true))
            << a.wkt() << " and " << b.wkt();
      }
    }
  }
}

TEST(Relate, EqualsGeosOnShapesOfManyParts) {
  std::mt19937 random(5);
  Relater kernel;
  Relater geos(RelateEngine::geos);
  for (int round = 0; round < 4; ++round) {
    const Owned large = random_cells(random, 14);
    ASSERT_EQ(invalidity_of(large.view()), std::nullopt);
    PreparedGeometry prepared(large.view());
    const std::size_t bare_bytes = prepared.memory_bytes();
    for (int i = 0; i < 300; ++i) {
      const Owned small = random_cells(random, 1 + i % 3);
      const Point shift{1.0 * (random() % 14), 1.0 * (random() % 14)};
      GeometryBuilder builder;
      for (std::size_t part = 0; part < small.view().parts().size(); ++part) {
        for (const Point p : small.view().points_of(part)) {
          builder.add({p.x + shift.x, p.y + shift.y});
        }
        builder.end_part(small.view().parts()[part].kind);
      }
      const GeometryView moved = builder.finish(GeometryType::multi_polygon);
      if (moved.empty()) continue;
      ASSERT_EQ(kernel.relate(prepared, moved).text(), geos.relate(prepared, moved).text());
    }
    EXPECT_GT(prepared.memory_bytes(), bare_bytes);
  }
  EXPECT_EQ(kernel.counts().geos_pairs, 0);
}

TEST(AreaIndex, AnswersAlikeByScanTreeAndGrid) {
  std::mt19937 random(2);
  std::vector<Owned> areas = {random_cells(random, 12)};
  for (std::uint32_t seed = 0; seed < 40; ++seed) areas.push_back(Lattice(seed, 12, false).area());
  AreaIndex index(areas[0].view());
  for (const Owned& area : areas) {
    const exact::Figure figure(area.view());
    index.reset(area.view());
    for (int i = 0; i < 5000; ++i) {
      const exact::Spot spot{static_cast<int>(random() % 100), static_cast<int>(random() % 100)};
      const Point point{spot.x * Lattice::finest_step, spot.y * Lattice::finest_step};
      ASSERT_EQ(index.locate(point), figure.locate(spot)) << area.wkt();
    }
  }
}

TEST(ZoneIndex, FindsTheFirstCoveringZone) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    const std::vector<Owned> zones = Lattice(seed, 20, true).scene(2 * seed);
    std::vector<GeometryView> views;
    views.reserve(zones.size());
    for (const Owned& zone : zones) views.push_back(zone.view());
    const ZoneIndex index(views);
    for (int i = 0; i < 22 * 22; ++i) {
      const std::div_t at = std::div(i, 22);
      std::optional<std::size_t> expected;
      for (std::size_t zone = 0; zone < views.size() && !expected; ++zone) {
        const Location location = exact::Figure(views[zone]).locate({8 * at.rem, 8 * at.quot});
        if (location != Location::exterior) expected = zone;
      }
      ASSERT_EQ(index.first_covering({1.0 * at.rem, 1.0 * at.quot}), expected);
    }
  }
}

TEST(ZoneIndex, TakesACollectionForTheUnionOfItsMembers) {
  const Owned empty = from_wkt("POLYGON EMPTY");
  const Owned both = from_wkt(
      "GEOMETRYCOLLECTION(POLYGON((0 0,2 0,2 2,0 2,0 0)),POLYGON((1 1,3 1,3 3,1 3,1 1)),POINT(5 "
      "5))");
  const ZoneIndex index(std::vector{empty.view(), both.view()});
  EXPECT_EQ(index.first_covering({1.5, 1.5}), 1);
  EXPECT_EQ(index.first_covering({5, 5}), 1);
  EXPECT_EQ(index.first_covering({0.5, 2.5}), std::nullopt);
}

}  // namespace
}  // namespace geoshard::test
