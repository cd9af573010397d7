#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "geometry/geometry.hpp"

/// GeoHex v3.2, by sa2da: regular hexagons on the Web Mercator plane.
namespace geoshard::geohex {

constexpr int finest_level = 15;

/// Nearer to a pole, some longitudes have no code.
constexpr double latitude_limit = 86.95;

/// A hexagon, by its place on the two slanted axes of its level.
struct Zone {
  int level = 0;
  std::int64_t x = 0;
  std::int64_t y = 0;

  bool operator==(const Zone&) const = default;
};

/// Half an edge, in Mercator metres.
double hex_size(int level);

/// The same hexagon within one turn of the globe.
Zone wrapped(Zone zone);

/// By the standard's own formulas, to the last bit.
Zone zone_at(double lon, double lat, int level);

/// A position that is projected once, approximately, for any number of Locators.
struct Projected {
  double rising = 0;  // Metres across two of the three directions that hexagon borders take.
  double falling = 0;
};

Projected project(double lon, double lat);

/// Finds zones of one level without `tan` and `log`, where the approximation proves the answer.
class Locator {
 public:
  explicit Locator(int level);

  /// Sets `zone` to what `zone_at` gives, unless the position is too close to a border, or to
  /// the antimeridian. A returned std::optional would be slow to pass through memory.
  [[gnu::always_inline]] bool find(Projected position, Zone& zone) const {
    // Three families of lines cut the plane into triangles, six to a hexagon.
    const Strip rising(position.rising * lines_per_m_);
    const Strip falling(position.falling * lines_per_m_);
    const Strip north((position.rising + position.falling) * lines_per_m_);
    zone.level = level_;
    zone.x = whole((north.number + rising.number + 1) * (1.0 / 3));
    zone.y = whole((north.number + falling.number + 1) * (1.0 / 3));
    return static_cast<bool>(int{zone.x - zone.y < columns_} & int{rising.off_middle < safe_} &
                             int{falling.off_middle < safe_} & int{north.off_middle < safe_});
  }

 private:
  /// Adding it rounds to a whole number, in a way that every processor's vectors can.
  static constexpr double rounder = 0x1.8p52;

  struct Strip {
    [[gnu::always_inline]] explicit Strip(double lines)
        : number((lines - 0.5 + rounder) - rounder), off_middle(std::abs(lines - 0.5 - number)) {}

    double number;
    double off_middle;
  };

  [[gnu::always_inline]] static std::int64_t whole(double value) {
    return std::bit_cast<std::int64_t>(value + rounder) - std::bit_cast<std::int64_t>(rounder);
  }

  int level_;
  std::int64_t columns_;
  double lines_per_m_;
  double safe_;  // How far from a strip's middle a position is proved to be in it.
};

/// The code as a number; within a level, numbers and codes have the same order. Below 2^58.
std::uint64_t code_number(const Zone& zone);
Zone zone_numbered(std::uint64_t number, int level);

void append_code(std::string& out, std::uint64_t number, int level);

/// Nothing for text that no position encodes to.
std::optional<Zone> parse_code(std::string_view code);

/// Clockwise from the west. Longitudes may pass -180.
std::array<Point, 6> corners(const Zone& zone);

/// Halfway along a line that is straight on the Mercator plane, as the zones' edges are.
Point middle(Point a, Point b);

/// On the WGS84 ellipsoid.
double area_km2(const Zone& zone);

}  // namespace geoshard::geohex
