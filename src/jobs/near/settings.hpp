#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "geoshard/near.hpp"
#include "pairs/request.hpp"

namespace geoshard::near {

using namespace pairs;

/// NearOptions that have been checked, with the defaults filled in. A `nearest` of 0 means all.
struct Settings : NearOptions {
  /// Throws a UsageError for an unknown value, or for an option that would be ignored.
  explicit Settings(const NearOptions& options);

  bool draws_links() const { return output_geometry == "link"; }
  bool maps_links() const { return run.on_sample && !request.summarises(); }
  bool needs_closest_points() const { return closest_point || draws_links(); }

  Request request;
};

/// The values of "ties" or "output-geometry".
std::vector<std::string> choices_of(std::string_view flag);

}  // namespace geoshard::near
