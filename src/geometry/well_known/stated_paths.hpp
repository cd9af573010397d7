#pragma once

#include <cstddef>
#include <vector>

#include "geometry/geometry.hpp"

namespace geoshard {

/// How a geometry that was read differs from what the file states.
struct Mendings {
  bool divided_arcs = false;
  bool closed_rings = false;
};

/// Turns the lines and rings that WKT and WKB state into parts with straight edges. Its errors name
/// the cause but not the place.
class StatedPaths {
 public:
  explicit StatedPaths(GeometryBuilder& builder) : builder_(builder) {}

  /// Where the next point goes in the open path.
  std::size_t position() const { return builder_.open_points().size(); }

  /// Takes the points from `first` on as a circular string, and puts edges in place of its arcs.
  void divide_arcs(std::size_t first);

  /// The points from `first` on are a piece of a compound curve, which repeats the point before it.
  void join_piece(std::size_t first);

  /// Leads the open path back to its start, unless it ends there.
  void close_ring();

  /// A ring is closed. One with too few points gets its last several times, and so is invalid like
  /// any other ring without area. Returns whether the path had any points.
  bool end_path(Part::Kind kind);

  const Mendings& mendings() const { return mendings_; }

 private:
  std::vector<Point> take_from(std::size_t first);

  GeometryBuilder& builder_;
  Mendings mendings_;
  std::size_t arc_points_ = 0;
};

}  // namespace geoshard
