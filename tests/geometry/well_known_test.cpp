#include "geometry/well_known/well_known.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

#include "geometry/scenes.hpp"
#include "geometry/well_known/wkb.hpp"
#include "geometry/well_known/wkt.hpp"
#include "geoshard/error.hpp"

namespace geoshard::test {
namespace {

using Cases = std::initializer_list<std::pair<std::string, std::string>>;

Owned from_hex(const std::string& hex) {
  std::string wkb;
  for (std::size_t i = 0; i < hex.size(); i += hex[i] == ' ' ? 1 : 2) {
    if (hex[i] != ' ') wkb += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  }
  GeometryBuilder builder;
  return Owned(read_wkb(wkb, builder));
}

template <class Read>
void expect_errors(const Read& read, Cases cases) {
  for (const auto& [input, cause] : cases) {
    try {
      ADD_FAILURE() << input << " was read as " << read(input).wkt();
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Wkt, ReadsEveryTypeAndSpelling) {
  const Cases cases = {
      {"point(1 2)", "POINT (1 2)"},
      {" \tPoint\r\n( +1.5   -.25e1 ) ", "POINT (1.5 -2.5)"},
      {"SRID=4326;POINTM(1 2 3)", "POINT (1 2)"},
      {"POINT ZM (1 2 3 NaN)", "POINT (1 2)"},
      {"POINT Z EMPTY", "POINT EMPTY"},
      {"LINESTRING(0 0 9,1. 1 9)", "LINESTRING (0 0,1 1)"},
      {"LINEARRING(0 0,1 0,1 1,0 0)", "LINESTRING (0 0,1 0,1 1,0 0)"},
      {"POLYGON((0 0,4 0,0 4,0 0),EMPTY,(1 1,2 1,1 2,1 1))",
       "POLYGON ((0 0,4 0,0 4,0 0),(1 1,2 1,1 2,1 1))"},
      {"LINEARRING(0 0,1 0,1 1)", "LINESTRING (0 0,1 0,1 1,0 0)"},
      {"POLYGON((0 0,1 0,1 1))", "POLYGON ((0 0,1 0,1 1,0 0))"},
      {"POLYGON((0 0,1 0,0 0),(5 5))", "POLYGON ((0 0,1 0,0 0,0 0),(5 5,5 5,5 5,5 5))"},
      {"CIRCULARSTRING(0 0,1 1,3 3)", "LINESTRING (0 0,1 1,3 3)"},
      {"COMPOUNDCURVE Z((0 0 1,1 0 1),EMPTY,LINESTRING(1 0 1,1 1 1))", "LINESTRING (0 0,1 0,1 1)"},
      {"MULTICURVE((0 0,1 1),COMPOUNDCURVE EMPTY)", "MULTILINESTRING ((0 0,1 1))"},
      {"MULTISURFACE(CURVEPOLYGON(COMPOUNDCURVE((0 0,1 0),(1 0,0 1,0 0))))",
       "MULTIPOLYGON (((0 0,1 0,0 1,0 0)))"},
      {"TRIANGLE((0 0,1 0,0 1,0 0))", "POLYGON ((0 0,1 0,0 1,0 0))"},
      {"TIN(((0 0,1 0,0 1,0 0)))", "GEOMETRYCOLLECTION (POLYGON ((0 0,1 0,0 1,0 0)))"},
      {"MULTIPOINT(1 2,3 4)", "MULTIPOINT ((1 2),(3 4))"},
      {"MULTIPOINT(empty,(1 2),(3 4))", "MULTIPOINT ((1 2),(3 4))"},
      {"MULTILINESTRING((0 0,1 1),EMPTY,(2 2,3 3))", "MULTILINESTRING ((0 0,1 1),(2 2,3 3))"},
      {"MULTIPOLYGON(EMPTY,((0 0,1 0,0 1,0 0)))", "MULTIPOLYGON (((0 0,1 0,0 1,0 0)))"},
      {"GEOMETRYCOLLECTION Z(POINT Z(1 2 3),GEOMETRYCOLLECTION(LINESTRING(0 0,1 1)),POINT EMPTY)",
       "GEOMETRYCOLLECTION (POINT (1 2),LINESTRING (0 0,1 1))"},
      {repeated("GEOMETRYCOLLECTION(", most_nested_collections) + "POINT(1 2)" +
           repeated(")", most_nested_collections),
       "GEOMETRYCOLLECTION (POINT (1 2))"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(from_wkt(text).wkt(), expected);
}

TEST(Wkt, NamesWhatIsWrong) {
  expect_errors(
      from_wkt,
      {{"", "the text ends"},
       {"CIRCLE(0 0,1 1,2 0)", "character 1: expected a type"},
       {"CIRCULARSTRING(0 0,1 1,2 0,3 3)", "character 31: a circular string needs an odd"},
       {"CURVEPOLYGON(POINT(1 2))", "expected a curve"},
       {"MULTISURFACE(CIRCULARSTRING(0 0,1 1,2 0))", "expected a polygon"},
       {repeated("COMPOUNDCURVE(", 100'000), "holds another"},
       {"CIRCULARSTRING(0 0" + repeated(",1 0,0 0", 20'000) + ")", "limit of 10000000"},
       {"POINT(1)", "character 8: expected a number"},
       {"POINT(1,5 2,5)", "expected a number"},
       {"POINT(1.5.5 2)", "expected a number"},
       {"POINT(1-2)", "expected a number"},
       {"POINT(+-1 2)", "expected a number"},
       {"POINT(1 2", "the text ends"},
       {"POINT(1 2) x", "expected the end"},
       {"POINT(1 2 3 4 5)", "expected ')'"},
       {"POINT Z (1 2)", "expected a number"},
       {"POINT(nan 2)", "finite"},
       {"POINT(1 1e999)", "character 9: expected a finite"},
       {"LINESTRING(0 0)", "only one point"},
       {"LINESTRING(0 0,1 1 2 2)", "expected ',' or ')'"},
       {"LINESTRING(0 0,1 1,)", "expected a number"},
       {"MULTIPOLYGON(((0 0,1 0,0 1,0 0)),(EMPTY,(0 0,1 0,0 1,0 0)))", "no outer ring"},
       {repeated("GEOMETRYCOLLECTION(", 100'000), "nested more than 64"}});
}

TEST(Wkt, ConvertsNumbersAsStrtodDoes) {
  std::mt19937 random(3);
  const auto digits = [&](std::size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + random() % 10);
    return text;
  };
  std::string text = "LINESTRING(";
  std::vector<double> expected;
  for (int i = 0; i < 200'000; ++i) {
    std::string number = (random() % 2 == 0 ? "-" : "") + digits(1 + random() % 9);
    if (random() % 20 > 0) number += "." + digits(random() % 11);
    if (random() % 20 == 0) number += "e-" + digits(1);
    expected.push_back(std::strtod(number.c_str(), nullptr));
    text += number + (i % 2 == 0 ? " " : random() % 2 == 0 ? "," : ", ");
  }
  const Owned line = from_wkt(text + "0 0)");
  for (std::size_t i = 0; i < expected.size(); i += 2) {
    ASSERT_EQ(bytes_of(line.view().points()[i / 2]), bytes_of(Point{expected[i], expected[i + 1]}));
  }
}

TEST(Wkb, ReadsBothByteOrdersAndDialects) {
  const std::string one_two = "000000000000F03F 0000000000000040";
  const std::string nan = "000000000000F87F";
  const Cases cases = {
      {"01 01000000" + one_two, "POINT (1 2)"},
      {"00 00000001 3FF0000000000000 4000000000000000", "POINT (1 2)"},
      {"01 B90B0000" + one_two + nan + nan, "POINT (1 2)"},     // ISO, with Z and M
      {"01 010000A0 E6100000" + one_two + nan, "POINT (1 2)"},  // PostGIS, with Z and SRID
      {"01 01000000" + nan + nan, "POINT EMPTY"},
      {"00 00000004 00000001 01 01000000" + one_two, "MULTIPOINT ((1 2))"},
  };
  for (const auto& [hex, expected] : cases) EXPECT_EQ(from_hex(hex).wkt(), expected);

  expect_errors(from_hex, {{"", "ends within"},
                           {"02 01000000", "byte order"},
                           {"01 0D000000 00000000", "unknown geometry type 13"},
                           {"01 0A000000 01000000 01 01000000" + one_two, "no curve"},
                           {repeated("01 09000000 01000000", 1000), "holds another"},
                           {"01 02000000 FFFFFFFF" + one_two, "ends within"},
                           {"01 01000000" + one_two + "00", "more bytes"},
                           {"01 01000000" + nan + "0000000000000040", "not finite"},
                           {"01 05000000 01000000 01 01000000" + one_two, "another type"},
                           {repeated("01 07000000 01000000", 1000), "nested more than 64"}});
}

TEST(WellKnown, ReadsBackWhatItWrites) {
  std::vector<Owned> all = Lattice(4, 6, false).scene(500);
  for (const char* text : {"POINT EMPTY", "LINESTRING EMPTY", "POLYGON EMPTY", "MULTIPOINT EMPTY",
                           "POINT(0.1234567890123456789 -1e-300)",
                           "GEOMETRYCOLLECTION(POINT(1 2),POLYGON((0 0,1 0,0 1,0 0)))"}) {
    all.push_back(from_wkt(text));
  }
  GeometryBuilder builder;
  for (const Owned& geometry : all) {
    std::string wkb;
    append_wkb(wkb, geometry.view());
    ASSERT_EQ(read_wkb(wkb, builder).bytes(), geometry.view().bytes()) << geometry.wkt();
    ASSERT_EQ(read_wkt(geometry.wkt(), builder).bytes(), geometry.view().bytes()) << geometry.wkt();
  }
}

}  // namespace
}  // namespace geoshard::test
