#include "jobs/hexbin/geohex.hpp"

#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

namespace geoshard::geohex {
namespace {

using std::numbers::pi;

constexpr double half_equator_m = 20037508.34;
constexpr double metres_per_radian = half_equator_m / pi;
constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcd";
const double slope = std::tan(pi * (30.0 / 180));

constexpr auto powers_of_3 = [] {
  std::array<std::int64_t, (2 * finest_level) + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 3 * powers[i - 1];
  return powers;
}();

/// From the prime meridian to the antimeridian.
std::int64_t columns_at(int level) { return powers_of_3[level + 2]; }

/// What makes an axis coordinate a natural number of `level + 3` ternary digits.
std::int64_t offset_at(int level) { return (powers_of_3[level + 3] - 1) / 2; }

/// The number of codes that share their two letters.
std::uint64_t tails_at(int level) { return powers_of_3[2 * level]; }

double mercator_y(double lat) {
  return std::log(std::tan((90 + lat) * pi / 360)) / (pi / 180) * (half_equator_m / 180);
}

double latitude_at(double y) { return std::atan(std::sinh(y / metres_per_radian)) * 180 / pi; }

// `project` takes the Mercator ordinate from a Taylor polynomial around the nearest 32nd of a
// degree. Its remainder is greatest at the latitude limit, 5e-6 m, and rounding adds less than
// 1e-6 m to either way of computing, so no line is misplaced by anything near the tolerance.
constexpr int knots_per_degree = 32;
constexpr int knots_per_hemisphere = 87 * knots_per_degree;
constexpr double tolerance_m = 2e-4;

using Polynomial = std::array<double, 5>;

const std::vector<Polynomial> ordinates_over_slope = [] {
  std::vector<Polynomial> all;
  for (int knot = -knots_per_hemisphere; knot <= knots_per_hemisphere; ++knot) {
    const double lat = static_cast<double>(knot) / knots_per_degree;
    const double tangent = std::tan(lat * pi / 180);
    const double square = tangent * tangent;
    const double step = pi / 180 / knots_per_degree;
    const double first = metres_per_radian / slope * std::sqrt(1 + square) * step;
    all.push_back({mercator_y(lat) / slope, first, first * step * tangent / 2,
                   first * step * step * ((2 * square) + 1) / 6,
                   first * step * step * step * tangent * ((6 * square) + 5) / 24});
  }
  return all;
}();

/// A corner or centre, counted in half edges east and half heights north, so that neighbours get
/// the very same corners.
Point lattice_point(int level, std::int64_t east, std::int64_t north) {
  const double y = 3 * hex_size(level) * slope * static_cast<double>(north);
  return {180.0 * static_cast<double>(east) / static_cast<double>(3 * columns_at(level)),
          latitude_at(y)};
}

/// Two ternary digits, one of each axis, make a digit of the code.
std::uint64_t spread_digits(std::uint64_t ternary) {
  static constexpr auto six_digits = [] {
    std::array<std::uint32_t, 729> spread{};
    for (std::size_t i = 1; i < spread.size(); ++i) spread[i] = (9 * spread[i / 3]) + (i % 3);
    return spread;
  }();
  constexpr std::uint64_t shift = 729 * 729;
  return (((six_digits[ternary / shift] * shift) + six_digits[ternary / 729 % 729]) * shift) +
         six_digits[ternary % 729];
}

}  // namespace

double hex_size(int level) { return half_equator_m / static_cast<double>(powers_of_3[level + 3]); }

Zone wrapped(Zone zone) {
  const std::int64_t columns = columns_at(zone.level);
  if (zone.x - zone.y >= columns) return {zone.level, zone.x - columns, zone.y + columns};
  if (zone.x - zone.y < -columns) return {zone.level, zone.x + columns, zone.y - columns};
  return zone;
}

Zone zone_at(double lon, double lat, int level) {
  const double size = hex_size(level);
  const double east = lon * half_equator_m / 180;
  const double north = mercator_y(lat);
  const double u = (east + (north / slope)) / (6 * size);
  const double v = (north - (slope * east)) / (6 * size * slope);
  const double p = u - std::floor(u);
  const double q = v - std::floor(v);
  Zone zone{level, static_cast<std::int64_t>(std::floor(u)),
            static_cast<std::int64_t>(std::floor(v))};
  const bool upper = q > 1 - p && q < 2 * p && q > p / 2;
  const bool lower = q < 1 - p && q > (2 * p) - 1 && q < (p / 2) + 0.5;
  if (upper || (!lower && p >= 0.5)) ++zone.x;
  if (upper || (!lower && q >= 0.5)) ++zone.y;
  return wrapped(zone);
}

Projected project(double lon, double lat) {
  const double knots = (lat * knots_per_degree) + (knots_per_hemisphere + 0.5);
  const auto knot = static_cast<int>(knots);
  const double d = (lat * knots_per_degree) - (knot - knots_per_hemisphere);
  const Polynomial& c = ordinates_over_slope[knot];
  const double north = c[0] + (d * (c[1] + (d * (c[2] + (d * (c[3] + (d * c[4])))))));
  const double east = lon * (3 * half_equator_m / 180);
  return {north + east, north - east};
}

Locator::Locator(int level)
    : level_(level),
      columns_(columns_at(level)),
      lines_per_m_(1 / (6 * hex_size(level))),
      safe_(0.5 - (tolerance_m * lines_per_m_)) {}

std::uint64_t code_number(const Zone& zone) {
  const std::int64_t offset = offset_at(zone.level);
  const std::uint64_t digits =
      (3 * spread_digits(zone.x + offset)) + spread_digits(zone.y + offset);
  const std::uint64_t tails = tails_at(zone.level);
  const std::uint64_t head = digits / tails;
  std::uint64_t first = head / 81;
  const std::uint64_t second = head / 9 % 9;
  const std::uint64_t third = head % 9;
  // The standard names the zones along the antimeridian from its western side.
  const bool eastern = zone.x >= zone.y || zone.x - zone.y == -columns_at(zone.level);
  if (eastern && second % 4 == 0 && third % 4 == 0 && (first == 7 || first == 3)) first -= 2;
  return (((100 * first) + (10 * second) + third) * tails) + (digits % tails);
}

Zone zone_numbered(std::uint64_t number, int level) {
  const std::uint64_t tails = tails_at(level);
  const std::uint64_t head = number / tails;
  std::uint64_t digits =
      (((head / 100 * 81) + (head / 10 % 10 * 9) + (head % 10)) * tails) + (number % tails);
  Zone zone{level, -offset_at(level), -offset_at(level)};
  for (std::int64_t weight = 1; digits != 0; digits /= 9, weight *= 3) {
    zone.x += static_cast<std::int64_t>(digits % 9 / 3) * weight;
    zone.y += static_cast<std::int64_t>(digits % 3) * weight;
  }
  return wrapped(zone);
}

void append_code(std::string& out, std::uint64_t number, int level) {
  std::array<char, finest_level + 2> code{};
  for (int i = level + 1; i >= 2; --i, number /= 9) code[i] = static_cast<char>('0' + (number % 9));
  code[0] = letters[number / letters.size()];
  code[1] = letters[number % letters.size()];
  out.append(code.data(), level + 2);
}

std::optional<Zone> parse_code(std::string_view code) {
  if (code.size() < 2 || code.size() > finest_level + 2) return std::nullopt;
  const std::size_t first = letters.find(code[0]);
  const std::size_t second = letters.find(code[1]);
  if (first == std::string_view::npos || second == std::string_view::npos) return std::nullopt;
  std::uint64_t number = (first * letters.size()) + second;
  if (number > 888) return std::nullopt;
  for (const char digit : code.substr(2)) {
    if (digit < '0' || digit > '8') return std::nullopt;
    number = (9 * number) + (digit - '0');
  }
  const Zone zone = zone_numbered(number, static_cast<int>(code.size()) - 2);
  const std::int64_t offset = offset_at(zone.level);
  if (std::abs(zone.x) > offset || std::abs(zone.y) > offset) return std::nullopt;
  if (zone != wrapped(zone) || code_number(zone) != number) return std::nullopt;
  return zone;
}

std::array<Point, 6> corners(const Zone& zone) {
  const auto corner = [&zone](int east, int north) {
    return lattice_point(zone.level, (3 * (zone.x - zone.y)) + east, zone.x + zone.y + north);
  };
  return {corner(-2, 0), corner(-1, 1), corner(1, 1), corner(2, 0), corner(1, -1), corner(-1, -1)};
}

Point middle(Point a, Point b) {
  return {(a.x + b.x) / 2, a.y == b.y ? a.y : latitude_at((mercator_y(a.y) + mercator_y(b.y)) / 2)};
}

double area_km2(const Zone& zone) {
  constexpr double equatorial_radius_km = 6378.137;
  constexpr double eccentricity_squared = 0.0066943799901413165;
  // Gauss-Legendre nodes and weights on [0, 1], for each half of the hexagon.
  constexpr std::array<std::pair<double, double>, 4> nodes{{
      {0.06943184420297371, 0.17392742256872692},
      {0.33000947820757187, 0.32607257743127305},
      {0.66999052179242813, 0.32607257743127305},
      {0.93056815579702629, 0.17392742256872692},
  }};
  const double size = hex_size(zone.level) / metres_per_radian;
  const double half_height = 3 * size * slope;
  double area = 0;
  for (const auto& [node, weight] : nodes) {
    for (const double side : {-node, node}) {
      const double secant = std::cosh(half_height * (static_cast<double>(zone.x + zone.y) + side));
      const double cosine_squared = 1 / (secant * secant);
      const double bulge = 1 - (eccentricity_squared * (1 - cosine_squared));
      area += weight * size * (4 - (2 * node)) * cosine_squared / (bulge * bulge);
    }
  }
  return area * half_height * equatorial_radius_km * equatorial_radius_km *
         (1 - eccentricity_squared);
}

}  // namespace geoshard::geohex
