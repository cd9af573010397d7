#pragma once

#include <cstdint>
#include <span>

#include "engine/buckets.hpp"
#include "jobs/cluster/links/layout.hpp"
#include "jobs/cluster/tracks/radii.hpp"
#include "jobs/cluster/tracks/timing.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"

namespace geoshard::cluster {

/// Consecutive points of one trajectory in one cell; their fixes follow it.
///
/// A point lives in one cell, and visits every other in which it may find earlier points. So a link
/// is found once, where its earlier point lives, and only the visitor's own radius matters.
/// Near the antimeridian it visits the other side too, as if it were a turn further round. The
/// links that span more than `--eps-t` are all found by the trajectory with the greater tolerance,
/// on visits that look both ways in time.
struct alignas(8) Piece {
  Identity id;
  std::uint32_t cell = 0;
  std::uint32_t first = 0;  ///< The index of the first point.
  std::uint32_t points = 0;
  std::uint32_t tolerance_s = 0;  ///< The trajectory's.
  std::uint8_t level = 0;         ///< Of all their radii; see `level_of`.
  bool resident = false;
  bool looks_both_ways = false;
  std::int8_t turns = 0;

  std::size_t size_bytes() const { return sizeof(Piece) + points * sizeof(Fix); }
};

template <class Visit>
void for_each_piece(Bytes chunk, Visit visit) {
  while (!chunk.empty()) {
    const auto piece = load<Piece>(chunk.data());
    visit(piece, records_in<Fix>(chunk.substr(sizeof piece, piece.points * sizeof(Fix))));
    chunk.remove_prefix(piece.size_bytes());
  }
}

/// Collective. Sends the points to the ranks of their cells. Fills `cells`, which has a bucket for
/// each of this rank's, with pieces.
void fill_cells(Job& job, const Layout& layout, Trajectories& trajectories, const Radii& radii,
                const Timing& timing, bool planar, Buckets& cells);

}  // namespace geoshard::cluster
