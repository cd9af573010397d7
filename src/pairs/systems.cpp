#include "pairs/systems.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/crs.hpp"
#include "geometry/indexes/box_tree.hpp"
#include "geoshard/error.hpp"

namespace geoshard::pairs {
namespace {

/// Whether a side that states no system cannot be in the other's.
bool is_out_of_place(const SideRows& own, const SideRows& partner) {
  if (is_geographic(partner.crs)) return !can_be_degrees(own.extent);
  const bool meet = own.extent.meets(partner.extent);
  const bool only_own_fits = can_be_degrees(own.extent) && !can_be_degrees(partner.extent);
  // Degrees taken for metres all lie within a stone's throw of the projection's origin.
  constexpr Box near_origin = {-1e4, -1e4, 1e4, 1e4};
  if (partner.crs.empty()) {
    return can_be_degrees(partner.extent) && !near_origin.meets(own.extent);
  }
  if (only_own_fits && !box_covers(near_origin, partner.extent)) return true;
  return !meet && !can_be_in(partner.crs, own.extent);
}

[[noreturn]] void refuse_unknown_system(const Sides& sides, Side side) {
  const SideRows& partner = sides[other(side)];
  std::string hint = fmt::format("name its system with --{}-crs", name_of(side));
  if (partner.crs.empty()) {
    hint += fmt::format(" and the other's with --{}-crs", name_of(other(side)));
  } else if (is_geographic(partner.crs) && can_be_degrees(swapped(sides[side].extent))) {
    hint = fmt::format(
        "it seems to have latitude before longitude; for columns, exchange --{0}-lon and "
        "--{0}-lat, or else {1}",
        name_of(side), hint);
  }
  throw Error(
      fmt::format("the {} has no coordinate system, and cannot be in {} ({})", name_of(side),
                  partner.crs.empty() ? "the other's" : describe_crs(partner.crs),
                  extents_of(sides)),
      hint);
}

/// Small planar drawings have no negative coordinates as a rule, so from 0 to 360 an edge must
/// span nearly all of that to suggest degrees.
void refuse_long_edges_of_unknown_system(const Sides& sides) {
  const Box extent = joint_extent(sides);
  for (const Side side : both_sides) {
    const double widest = sides[side].widest_edge;
    if ((widest > 180 && box_covers({-180, -90, 180, 90}, extent)) ||
        (widest > 330 && box_covers({0, -90, 360, 90}, extent))) {
      throw Error(
          fmt::format("the {} has no coordinate system, and an edge {:g} wide that would "
                      "cross the antimeridian if it were in degrees",
                      name_of(side), widest),
          "give --crs EPSG:4326 or --long-edges wrap for degrees, or --long-edges straight");
    }
  }
}

}  // namespace

Systems::Systems(const Request& request, const PerSide<FeatureSource>& sources) {
  const std::string& own = sources[source].layout.crs;
  const std::string& partner = sources[target].layout.crs;
  common = home = own.empty() ? partner : own;
  if (!own.empty() && !partner.empty()) {
    common = common_crs(own, partner);
    if (is_same_crs(common, home)) common = home;
  }
  const bool is_declared = std::ranges::any_of(both_sides, [&](Side side) {
    return request.input(side).long_edges == "wrap" ||
           sources[side].input->schema().spherical_edges;
  });
  in_degrees = common.empty() ? is_declared : is_in_degrees(common);
}

void require_comparable(const Request& request, const Sides& sides) {
  if (sides[source].global_rows == 0 || sides[target].global_rows == 0) return;
  for (const Side side : both_sides) {
    if (!sides[side].crs.empty()) continue;
    if (!request.self_join() && is_out_of_place(sides[side], sides[other(side)])) {
      refuse_unknown_system(sides, side);
    }
    if (sides[side].in_degrees && !can_be_degrees(sides[side].extent)) {
      throw Error(fmt::format("the {} is taken to be on the globe, but is not in degrees ({})",
                              name_of(side), extents_of(sides)),
                  fmt::format("name its system with --{}-crs, or leave out --long-edges wrap",
                              name_of(side)));
    }
  }
  if (sides[source].crs.empty() && sides[target].crs.empty()) {
    refuse_long_edges_of_unknown_system(sides);
  }
}

std::string extents_of(const Sides& sides) {
  const auto describe = [](const Box& box) {
    return fmt::format("x {:.7g} to {:.7g}, y {:.7g} to {:.7g}", box.min_x, box.max_x, box.min_y,
                       box.max_y);
  };
  return fmt::format("source: {}; target: {}", describe(sides[source].extent),
                     describe(sides[target].extent));
}

}  // namespace geoshard::pairs
