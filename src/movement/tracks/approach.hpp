#pragma once

#include <algorithm>
#include <optional>

#include "core/function_ref.hpp"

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

/// Keeps a share off the ends of its step.
inline double strictly_inside(double share) { return std::clamp(share, 0x1p-53, 1 - 0x1p-53); }

}  // namespace geoshard
