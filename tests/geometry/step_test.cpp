#include "geometry/globe/step.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "geometry/globe/ellipsoid.hpp"
#include "geometry/globe/geodesic.hpp"

namespace geoshard {
namespace {

TEST(Step, HasTheGeodesicsLengthAndHeadingAtEverySizeAndLatitude) {
  std::mt19937_64 random(3);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (int i = 0; i < 50'000; ++i) {
    const double size = std::pow(10, (3 * unit(random)) - 2);
    const Point from{i % 4 == 0 ? 180 : 180 * unit(random), 90 * unit(random)};
    const Point to{wrapped(from.x + (size * unit(random))),
                   std::clamp(from.y + (size * unit(random)), -89.999, 89.999)};
    const Course course = course_of(from, to);
    ASSERT_EQ(course.length_m, step_m(from, to));
    ASSERT_NEAR(course.length_m, geodesic_m(from, to), 1e-5);
    if (course.length_m < 0.1) continue;
    ASSERT_NEAR(wrapped(course.heading - 180 - ellipsoid::arrival(to, from).azimuth), 0, 1e-4);
  }
}

}  // namespace
}  // namespace geoshard
