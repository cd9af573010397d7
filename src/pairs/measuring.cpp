#include "pairs/measuring.hpp"

#include <fmt/format.h>

#include "core/require.hpp"
#include "geometry/globe/crs.hpp"
#include "pairs/invalid_rows.hpp"
#include "pairs/systems.hpp"

namespace geoshard::pairs {
namespace {

/// Collective. Shapes that leave their home system take their form there along.
void reproject(Job& job, const Request& request, Sides& sides, const std::string& crs) {
  const std::string from = common_system(sides);
  const bool comes_home = crs == sides[source].home_crs;
  const auto reprojection = Reprojection::between(from, crs, request.allows_ballpark());
  GeometryBuilder builder;
  for (const Side side : both_sides) {
    SideRows& rows = sides[side];
    const bool had_home_shapes = rows.carries_home_shapes;
    rows.carries_home_shapes = !comes_home && (had_home_shapes || from == rows.home_crs);
    rows.crs = crs;
    rows.in_degrees = is_in_degrees(crs);
    restate(job, rows, [&](const Record& record, Restated& row) {
      const GeometryView shape = row.geometry;
      try {
        if (comes_home && had_home_shapes) {
          row.geometry = *row.carried;
        } else if (reprojection) {
          row.geometry = reprojection->image_of(shape, builder);
        }
      } catch (const Error& error) {
        throw Error(fmt::format("{} row {} cannot be measured in {}: {}", name_of(side),
                                describe_row(rows.row_numbers.of(record.row), record.id()),
                                describe_crs(crs), error.what()),
                    error.hint().empty() ? "check --crs, or take another --measure" : error.hint());
      }
      if (!had_home_shapes) row.carried = shape;
      if (!rows.carries_home_shapes) row.carried.reset();
    });
  }
}

}  // namespace

bool measures_in_metres(const Request& request, const OpenSides& inputs, const std::string& wish) {
  const Systems systems(request, inputs.tables);
  if (systems.home.empty() && !systems.in_degrees) {
    require(wish != "ground", "a measure on the ground needs a coordinate system",
            "name it with --crs");
    return false;
  }
  return wish != "plane" || (!systems.home.empty() && !is_geographic(systems.home));
}

Measure settle_measure(Job& job, const Request& request, const OpenSides& inputs,
                       const std::string& wish, Sides& sides) {
  if (!measures_in_metres(request, inputs, wish)) {
    job.fact("measure", "plane, in the unit of the coordinates");
    return {};
  }
  const std::string home = sides[source].home_crs;
  const bool is_projected = !home.empty() && !is_geographic(home);
  const auto is_true = [&] {
    return is_true_to_scale(home, joint_extent(sides), common_system(sides));
  };
  if (wish == "plane" || (wish.empty() && is_projected && is_true())) {
    if (common_system(sides) != home) reproject(job, request, sides, home);
    job.fact("measure", "plane, in metres");
    return {.scale = metres_per_unit(home), .in_metres = true};
  }
  if (!sides[source].in_degrees) reproject(job, request, sides, wgs84);
  job.fact("measure", "ground, in metres on WGS84");
  return {.on_ground = true, .in_metres = true};
}

}  // namespace geoshard::pairs
