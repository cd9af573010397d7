#pragma once

#include <cstdint>
#include <string_view>

#include "geometry/geometry.hpp"

namespace geoshard {

// Shapes in degrees. The map runs from -180 to 180, and its two sides are one line, the seam.

/// How an edge over 180 degrees long runs.
enum class LongEdges : std::uint8_t {
  unsettled,  ///< As `wrap`, but a rectangle is refused, since it may be meant either way.
  wrap,       ///< The short way round, unless it spans a whole turn, as from -180 to 180.
  straight,
  shortest,  ///< Always the short way round.
};

/// From the value of `--long-edges`.
LongEdges long_edges_named(std::string_view name);

/// Wider than the world, as real layers are.
constexpr Box degrees_range = {-540, -91, 540, 91};

inline bool can_be_degrees(const Box& box) {
  return box.min_x >= degrees_range.min_x && box.max_x <= degrees_range.max_x &&
         box.min_y >= degrees_range.min_y && box.max_y <= degrees_range.max_y;
}

/// If not, a shape with that box needs no cut.
inline bool may_leave_map(const Box& box) {
  return box.min_x < -180 || box.max_x > 180 || box.width() > 180;
}

inline bool is_on_seam(const Box& box) { return box.min_x <= -180 || box.max_x >= 180; }

/// The same meridian within [-180, 180].
double longitude_on_map(double lon);

/// The shape within the map and without long edges, so that planar geometry is right for it. A ring
/// round a pole is closed along the nearer one. Vertices within the map keep their bits. Gives
/// `geometry` itself if it needs no change; it may be the builder's own.
GeometryView cut_at_antimeridian(GeometryView geometry, LongEdges rule, GeometryBuilder& builder);

/// Whether the shape is valid when it is drawn on past the antimeridian. Not so round a pole.
bool is_valid_uncut(GeometryView geometry, LongEdges rule);

/// A shape of the map, turned by 180 degrees: whole at the antimeridian, and cut at Greenwich.
GeometryView half_turned(GeometryView geometry, GeometryBuilder& builder);

/// The narrowest box around a shape of the map. Its east passes 180 if it spans the antimeridian.
Box box_on_globe(GeometryView geometry);

/// Whether they meet after any whole turns. A box whose west is east of its east spans the
/// antimeridian.
bool meet_on_globe(Box one, Box other);

/// The greatest difference in x along an edge, leaving out edges of a whole turn.
double widest_edge(GeometryView geometry);

}  // namespace geoshard
