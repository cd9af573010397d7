#include "jobs/trips/grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "geometry/globe/geodesic.hpp"
#include "geoshard/error.hpp"

namespace geoshard::trips {
namespace {

constexpr double area_margin = 0.005;
constexpr double most_area_rows = 1e6;
constexpr std::size_t remembered_rows = 4096;

// Helmert's series, in the third flattening n, between latitude and the rectifying latitude, which
// is proportional to the distance from the equator. They are good to a micrometre.
constexpr double n = flattening / (2 - flattening);
constexpr double n2 = n * n;
using Series = std::array<double, 4>;
constexpr Series to_rectifying = {n * (-3.0 / 2 + 9 * n2 / 16), n2 * (15.0 / 16 - 15 * n2 / 32),
                                  -35 * n* n2 / 48, 315 * n2* n2 / 512};
constexpr Series from_rectifying = {n * (3.0 / 2 - 27 * n2 / 32), n2 * (21.0 / 16 - 55 * n2 / 32),
                                    151 * n* n2 / 96, 1097 * n2* n2 / 512};
constexpr double quarter_meridian_m = 10'001'965.729;

/// Adds the series' terms in sin 2x, sin 4x, ... by Clenshaw's recurrence.
double convert_latitude(double degrees, const Series& series) {
  const double twice = degrees * (std::numbers::pi / 90);
  const double factor = 2 * std::cos(twice);
  double sum = 0;
  double before = 0;
  for (std::size_t i = series.size(); i-- > 0;) {
    before = std::exchange(sum, series[i] + (factor * sum) - before);
  }
  return degrees + (sum * std::sin(twice) * (180 / std::numbers::pi));
}

std::uint64_t rounded_count(double value) { return std::max(1LL, std::llround(value)); }

/// The whole part of a position, kept below `count`.
std::uint64_t index_within(double position, std::uint64_t count) {
  return std::min(static_cast<std::uint64_t>(std::max(position, 0.0)), count - 1);
}

[[noreturn]] void refuse_polar_area() {
  throw Error("the grid of --area would reach a pole", "leave --area out for the worldwide grid");
}

}  // namespace

AreaGrid::AreaGrid(const Box& area, double cell_m)
    : box_{area.min_x - area_margin, area.min_y - area_margin, area.max_x + area_margin,
           area.max_y + area_margin} {
  const double west = box_.min_x;
  const double middle = (box_.min_y + box_.max_y) / 2;
  if (middle + 1 > 90 || box_.min_y <= -90) refuse_polar_area();
  width_ = cell_m / geodesic_m({west, middle}, {west + 1, middle});
  columns_ = static_cast<std::uint64_t>(std::ceil(box_.width() / width_));

  const double degree_north_m = geodesic_m({west, middle}, {west, middle + 1});
  if (box_.height() * degree_north_m / cell_m > most_area_rows) {
    throw Error("the grid of --area would be more than a million cells high",
                "raise --cell, or leave --area out for the worldwide grid");
  }
  edges_.push_back(box_.min_y);
  while (edges_.back() < box_.max_y) {
    const double y = edges_.back();
    const double height_m = cell_m * cell_m / geodesic_m({west, y}, {west + width_, y});
    edges_.push_back(y + (height_m / degree_north_m));
    if (edges_.back() >= 90) refuse_polar_area();
  }
}

std::optional<Place> AreaGrid::find(Point point) const {
  // An area may be drawn past 180 degrees, to span the antimeridian.
  if (point.x < box_.min_x) {
    point.x += 360;
  } else if (point.x > box_.max_x) {
    point.x -= 360;
  }
  if (!box_.contains(point.x, point.y)) return std::nullopt;
  const std::uint64_t column = index_within((point.x - box_.min_x) / width_, columns_);
  const auto above = std::upper_bound(edges_.begin(), edges_.end() - 1, point.y);
  return Place{column + (columns_ * (above - edges_.begin() - 1))};
}

Box AreaGrid::bounds(Place place) const {
  const std::uint64_t row = place.number / columns_;
  const double left = box_.min_x + (static_cast<double>(place.number % columns_) * width_);
  return {left, edges_[row], left + width_, edges_[row + 1]};
}

WorldGrid::WorldGrid(double cell_m)
    : rows_(2 * rounded_count(quarter_meridian_m / cell_m)),
      columns_per_radius_m_(2 * std::numbers::pi / cell_m),
      most_columns_(rounded_count(equatorial_radius_m * columns_per_radius_m_)),
      known_columns_(remembered_rows, {rows_, 0}) {}

std::optional<Place> WorldGrid::find(Point point) const {
  const double from_equator = convert_latitude(point.y, to_rectifying) / 180 * rows_;
  const std::uint64_t row = index_within(std::floor(from_equator) + (rows_ / 2.0), rows_);
  const std::uint64_t columns = columns_in(row);
  const double turns = (point.x + 180) / 360;
  return Place{index_within((turns - std::floor(turns)) * columns, columns) +
               (row * most_columns_)};
}

Box WorldGrid::bounds(Place place) const {
  const std::uint64_t row = place.number / most_columns_;
  const auto column = static_cast<double>(place.number % most_columns_);
  const auto columns = static_cast<double>(columns_in(row));
  return {(360 * column / columns) - 180, latitude_at(row), (360 * (column + 1) / columns) - 180,
          latitude_at(row + 1)};
}

double WorldGrid::latitude_at(double row) const {
  return convert_latitude((180 * row / rows_) - 90, from_rectifying);
}

std::uint64_t WorldGrid::columns_in(std::uint64_t row) const {
  auto& known = known_columns_[row % remembered_rows];
  if (known.first != row) {
    known = {row, rounded_count(parallel_radius_m(latitude_at(row + 0.5)) * columns_per_radius_m_)};
  }
  return known.second;
}

}  // namespace geoshard::trips
