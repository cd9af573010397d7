#include "jobs/cluster/links/cells.hpp"

#include <cstdlib>
#include <cstring>
#include <vector>

#include "engine/shuffle.hpp"
#include "jobs/cluster/links/point_grid.hpp"

namespace geoshard::cluster {
namespace {

constexpr std::uint32_t longest_piece = 1024;

/// Cuts trajectories into pieces and sends them off.
class Dispatcher {
 public:
  Dispatcher(Job& job, const Layout& layout, const Radii& radii, const Timing& timing, bool planar,
             Buckets& cells)
      : job_(job),
        layout_(layout),
        radii_(radii),
        timing_(timing),
        planar_(planar),
        cells_(cells),
        outgoing_(job.pool(), job.comm().size()),
        open_at_(layout.ranks.size()) {
    std::uint32_t own_cells = 0;
    for (const int rank : layout.ranks) {
      bucket_of_.push_back(rank == job.comm().rank() ? own_cells++ : 0);
    }
  }

  void add(const Trajectory& trajectory) {
    const std::int64_t tolerance_s = timing_.tolerance_of(trajectory.fixes);
    Piece kind{
        .id = trajectory.id, .points = 1, .tolerance_s = static_cast<std::uint32_t>(tolerance_s)};
    add_on_each_side(trajectory, kind);
    kind.looks_both_ways = true;
    if (tolerance_s > timing_.eps_t_s) add_on_each_side(trajectory, kind);
  }

  /// Collective.
  void deliver() {
    job_.count_technical("point_copies", copies_);
    shuffle(job_.comm(), outgoing_, [&](Bytes chunk) {
      for_each_piece(chunk, [&](const Piece& piece, std::span<const Fix> fixes) {
        store(cells_, bucket_of_[piece.cell], piece, fixes);
      });
    });
  }

 private:
  static void store(Buckets& buckets, std::size_t bucket, const Piece& piece,
                    std::span<const Fix> fixes) {
    char* const out = buckets.append(bucket, piece.size_bytes());
    std::memcpy(out, &piece, sizeof piece);
    std::memcpy(out + sizeof piece, fixes.data(), fixes.size_bytes());
  }

  void add_on_each_side(const Trajectory& trajectory, Piece kind) {
    if (!add_points(trajectory, kind) || planar_) return;
    for (kind.turns = -1; kind.turns <= 1; kind.turns += 2) add_points(trajectory, kind);
  }

  /// Returns whether the circle of any point reaches the antimeridian.
  bool add_points(const Trajectory& trajectory, Piece point) {
    const std::int64_t back_s = point.looks_both_ways ? point.tolerance_s : timing_.eps_t_s;
    const std::int64_t ahead_s = point.looks_both_ways ? point.tolerance_s : 0;
    const bool may_reside = point.turns == 0 && !point.looks_both_ways;
    bool any_reaches = false;
    std::uint32_t first_slab = 0;
    std::uint32_t last_slab = 0;
    tiles_.assign(1, 0);
    for (point.first = 0; point.first < trajectory.fixes.size(); ++point.first) {
      const Fix& fix = trajectory.fixes[point.first];
      const std::int64_t radius = radii_.of(fix);
      const bool reaches = std::abs(fix.x) + radius >= half_turn_m;
      any_reaches = any_reaches || reaches;
      if (point.turns != 0 && (!reaches || (fix.x > 0) != (point.turns < 0))) continue;
      first_slab = layout_.slabs.slab_of(fix.t - back_s, first_slab);
      last_slab = layout_.slabs.slab_of(fix.t + ahead_s, last_slab);
      if (layout_.tiles) layout_.tiles_of(box_around(turned(fix, point.turns), radius), tiles_);
      const std::uint32_t home = layout_.cell(
          last_slab, tiles_.size() == 1 ? tiles_.front() : layout_.tile_of(fix.x, fix.y));
      point.level = static_cast<std::uint8_t>(level_of(radius));
      for (std::uint32_t slab = first_slab; slab <= last_slab; ++slab) {
        for (const std::uint32_t tile : tiles_) {
          point.cell = layout_.cell(slab, tile);
          point.resident = may_reside && point.cell == home;
          add_point(trajectory, point);
        }
      }
    }
    for (const Piece& piece : open_) {
      send(piece, trajectory);
      open_at_[piece.cell] = 0;
    }
    open_.clear();
    return any_reaches;
  }

  void add_point(const Trajectory& trajectory, const Piece& point) {
    std::uint32_t& at = open_at_[point.cell];
    if (at == 0) {
      open_.push_back(point);
      at = open_.size();
      return;
    }
    Piece& piece = open_[at - 1];
    if (piece.first + piece.points == point.first && piece.level == point.level &&
        piece.resident == point.resident && piece.points < longest_piece) {
      ++piece.points;
    } else {
      send(piece, trajectory);
      piece = point;
    }
  }

  void send(const Piece& piece, const Trajectory& trajectory) {
    const auto fixes = trajectory.fixes.subspan(piece.first, piece.points);
    const int rank = layout_.ranks[piece.cell];
    if (rank == job_.comm().rank()) {
      store(cells_, bucket_of_[piece.cell], piece, fixes);
    } else {
      store(outgoing_, rank, piece, fixes);
    }
    copies_ += piece.points;
  }

  Job& job_;
  const Layout& layout_;
  const Radii& radii_;
  const Timing& timing_;
  bool planar_;
  Buckets& cells_;
  Buckets outgoing_;
  std::vector<std::uint32_t> bucket_of_;
  std::vector<Piece> open_;             // The trajectory's latest piece in each cell that it met.
  std::vector<std::uint32_t> open_at_;  // Per cell, its place there plus one.
  std::vector<std::uint32_t> tiles_;
  std::uint64_t copies_ = 0;
};

}  // namespace

void fill_cells(Job& job, const Layout& layout, Trajectories& trajectories, const Radii& radii,
                const Timing& timing, bool planar, Buckets& cells) {
  Dispatcher dispatcher(job, layout, radii, timing, planar, cells);
  trajectories.for_each([&](const Trajectory& trajectory) { dispatcher.add(trajectory); });
  dispatcher.deliver();
}

}  // namespace geoshard::cluster
