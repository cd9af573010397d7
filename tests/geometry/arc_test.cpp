#include "geometry/well_known/arc.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "geometry/ring.hpp"

namespace geoshard::test {
namespace {

TEST(Arc, StaysWithinItsPrecisionAndIsTheSameBothWays) {
  std::mt19937 random(7);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (int i = 0; i < 2000; ++i) {
    const Point centre{between(-1e6, 1e6), between(-1e6, 1e6)};
    const double radius = std::pow(10, between(2, 6));
    const double start = between(0, 7);
    const double sweep = (i % 2 == 0 ? 6.2 : -6.2) * std::pow(10, between(-3, 0));
    const auto at = [&](double share) {
      const double angle = start + (share * sweep);
      return Point{centre.x + (radius * std::cos(angle)), centre.y + (radius * std::sin(angle))};
    };
    const auto off_circle = [&](Point point) {
      return std::abs(std::hypot(point.x - centre.x, point.y - centre.y) - radius);
    };
    const Point middle = at(between(0.1, 0.9));
    std::vector<Point> points = points_of_arc(at(0), middle, at(1));
    const double tolerance = 1.001 * arc_precision * radius * std::min(std::abs(sweep), 1.0);
    double length = 0;
    for (std::size_t k = 1; k < points.size(); ++k) {
      const Point a = points[k - 1];
      const Point b = points[k];
      ASSERT_LE(off_circle(b), tolerance / 100);
      ASSERT_LE(off_circle({(a.x + b.x) / 2, (a.y + b.y) / 2}), tolerance);
      length += std::hypot(b.x - a.x, b.y - a.y);
    }
    ASSERT_NEAR(length / radius, std::abs(sweep), 1e-4 * std::abs(sweep));
    ASSERT_LE(points.size(), 710U);
    ASSERT_EQ(std::ranges::count(points, middle), 1);
    std::ranges::reverse(points);
    ASSERT_TRUE(points == points_of_arc(at(1), middle, at(0)));
  }
}

TEST(Arc, IsACircleIfItEndsAtItsStart) {
  const std::vector<Point> points = points_of_arc({-1, 0}, {1, 0}, {-1, 0});
  for (const Point point : points) EXPECT_NEAR(std::hypot(point.x, point.y), 1, 1e-12);
  EXPECT_NEAR(signed_area(points), std::numbers::pi, 1e-4);
}

}  // namespace
}  // namespace geoshard::test
