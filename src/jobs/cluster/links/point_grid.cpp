#include "jobs/cluster/links/point_grid.hpp"

#include <algorithm>
#include <numbers>

namespace geoshard::cluster {

void PointGrid::build(std::span<const GridPoint> points, int level, std::int64_t eps_t_s) {
  level_ = level;
  time_level_ = std::bit_width(static_cast<std::uint64_t>(eps_t_s));
  eps_t_s_ = eps_t_s;
  const std::size_t places = std::bit_ceil(std::max<std::size_t>(64, 2 * points.size()));
  mask_ = places - 1;
  // Irrational shares of the table spread any regular pattern. These two also keep the four spans
  // of one probe apart, so that no point is met twice.
  period_stride_ = static_cast<std::uint64_t>(places * (std::numbers::phi - 1)) | 1;
  row_stride_ = static_cast<std::uint64_t>(places * (2 - std::numbers::sqrt3)) | 1;

  const auto place_of_point = [&](const GridPoint& point) {
    return place(point.fix.t >> time_level_, std::int64_t{point.fix.y} >> level_,
                 std::int64_t{point.fix.x} >> level_);
  };
  starts_.assign(places + 2, 0);
  for (const GridPoint& point : points) ++starts_[place_of_point(point) + 2];
  std::uint32_t total = 0;
  std::uint32_t fullest = 0;
  for (std::uint32_t& start : starts_) {
    fullest = std::max(fullest, start);
    start = total += start;
  }
  points_.resize(points.size());
  for (const GridPoint& point : points) points_[starts_[place_of_point(point) + 1]++] = point;

  crowds_.clear();
  for (std::size_t at = 0; fullest >= least_crowd && at < places; ++at)
    find_crowds(points_in(at, 1));
}

void PointGrid::find_crowds(std::span<const GridPoint> points) {
  while (points.size() >= least_crowd) {
    Fix least = points[0].fix;
    Fix greatest = least;
    std::size_t size = 1;
    for (; size < points.size() && points[size].object == points[0].object; ++size) {
      const Fix& fix = points[size].fix;
      least = {0, std::min(least.x, fix.x), std::min(least.y, fix.y)};
      greatest = {0, std::max(greatest.x, fix.x), std::max(greatest.y, fix.y)};
    }
    if (size >= least_crowd)
      crowds_.push_back({points.data(), points.data() + size, least, greatest});
    points = points.subspan(size);
  }
}

}  // namespace geoshard::cluster
