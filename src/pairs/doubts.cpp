#include "pairs/doubts.hpp"

#include <fmt/format.h>

#include "geometry/globe/antimeridian.hpp"
#include "pairs/systems.hpp"

namespace geoshard::pairs {
namespace {

/// For sides of unknown system that have no pair.
std::optional<std::string> doubt_about_side(const Sides& sides, Side side) {
  const Box& own = sides[side].extent;
  if (!sides[side].crs.empty() || can_be_degrees(own) ||
      !can_be_degrees(sides[other(side)].extent)) {
    return std::nullopt;
  }
  if (can_be_degrees(swapped(own))) {
    return fmt::format(
        "the {0} seems to have latitude before longitude ({1}); for columns, exchange --{0}-lon "
        "and --{0}-lat",
        name_of(side), extents_of(sides));
  }
  return fmt::format(
      "the {0} has no coordinate system, and only the {1} seems to be in degrees ({2}); name their "
      "systems with --{0}-crs and --{1}-crs",
      name_of(side), name_of(other(side)), extents_of(sides));
}

std::optional<std::string> doubt_about(const Sides& sides, std::uint64_t results,
                                       const std::string& otherwise, bool need_to_meet) {
  if (sides[source].is_outside_bbox || sides[target].is_outside_bbox) return std::nullopt;
  for (const Side side : both_sides) {
    if (sides[side].global_rows > 0) continue;
    return fmt::format(
        "the {0} has no geometry to join; check --{0}-geometry, --where, --bbox and --invalid",
        name_of(side));
  }
  if (results > 0) return std::nullopt;
  for (const Side side : both_sides) {
    if (auto doubt = doubt_about_side(sides, side)) return doubt;
  }
  if (!sides[source].extent.meets(sides[target].extent)) {
    const bool meet_if_swapped = swapped(sides[source].extent).meets(sides[target].extent);
    return fmt::format("{}the inputs do not overlap ({}); {}", need_to_meet ? "" : otherwise + "; ",
                       extents_of(sides),
                       meet_if_swapped
                           ? "they would with x and y swapped in one, so check --lon and --lat"
                           : "check --source-crs and --target-crs");
  }
  return otherwise;
}

}  // namespace

void warn_of_doubts(Job& job, const Sides& sides, std::uint64_t results,
                    const std::string& otherwise, bool need_to_meet) {
  if (const auto doubt = doubt_about(sides, results, otherwise, need_to_meet)) job.warn(*doubt);
}

}  // namespace geoshard::pairs
