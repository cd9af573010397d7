#pragma once

#include <algorithm>
#include <optional>

#include "core/function_ref.hpp"
#include "geometry/geometry.hpp"

namespace geoshard {

/// A distance that is computed to be this much over a limit is taken to be exactly that.
constexpr double distance_error_m = 1e-5;

/// A part of a step, in shares of it.
struct Shares {
  double from = 0;
  double to = 0;
};

/// How a distance falls and rises in the course of a step.
struct Approach {
  double start_m = 0;
  double end_m = 0;
  double closest_share = 0;
  double closest_m = 0;

  /// The part in which it is at most the limit. That has an end of the step exactly if the
  /// distance at that end says so.
  std::optional<Shares> within(double limit_m,
                               FunctionRef<double(double share)> distance_m_at) const;
};

/// The share at which an offset that changes evenly is shortest, by that scale.
inline double shortest_share(Point from, Point to, Point scale) {
  const Point way{(to.x - from.x) * scale.x, (to.y - from.y) * scale.y};
  const double along = -((from.x * scale.x * way.x) + (from.y * scale.y * way.y));
  const double squared_length = (way.x * way.x) + (way.y * way.y);
  return along <= 0 ? 0 : along >= squared_length ? 1 : along / squared_length;
}

/// Keeps a share off the ends of its step.
inline double strictly_inside(double share) { return std::clamp(share, 0x1p-53, 1 - 0x1p-53); }

}  // namespace geoshard
