#include "jobs/cluster/links/link_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <set>
#include <utility>
#include <vector>

#include "jobs/cluster/links/cells.hpp"
#include "jobs/cluster/links/point_grid.hpp"

namespace geoshard::cluster {
namespace {

/// Finds the links of one cell after another. It follows one trajectory at a time through a grid of
/// the cell's residents, so links come out grouped by pair and need no sorting.
class CellSearch {
 public:
  CellSearch(const Job& job, const Trajectories& trajectories, const Radii& radii,
             std::int64_t eps_t_s, bool planar, Mail& links)
      : trajectories_(trajectories),
        radii_(radii),
        eps_t_s_(eps_t_s),
        planar_(planar),
        mail_(links),
        batch_points_(std::min<std::uint64_t>(job.working_bytes() / 192, 1 << 24)),
        batch_links_(job.working_bytes() / 1024) {}

  /// A cell that is too large for memory is searched for one batch of its residents at a time.
  void search(Buckets& cells, std::size_t cell) {
    for (std::uint64_t done = 0; load_residents(cells, cell, done); done += residents_.size()) {
      for (const Scale& scale : scales_) {
        grid_.build(residents_, scale.first, scale.second);
        cells.visit(cell, [&](Bytes chunk) {
          for_each_piece(chunk, [&](const Piece& piece, std::span<const Fix> fixes) {
            if (scale_of(piece) == scale) follow(piece, fixes);
          });
        });
        send_blocks();
      }
      if (!residents_left_) break;
    }
    cells.drain(cell, [](Bytes) {});
  }

  std::uint64_t links() const { return links_; }
  std::uint64_t candidate_tests() const { return candidate_tests_; }

 private:
  struct Track {
    Identity id;
    std::uint32_t tolerance_s = 0;
    std::uint32_t block = 0;  // Its place among the open blocks, plus one.
  };

  /// The level and the span of time of a grid.
  using Scale = std::pair<int, std::int64_t>;

  /// A probe only looks back, so to look both ways it is moved past the end of its tolerance.
  static std::int64_t lead_of(const Piece& piece) {
    return piece.looks_both_ways ? std::int64_t{piece.tolerance_s} + 1 : 0;
  }

  Scale scale_of(const Piece& piece) const {
    if (!piece.looks_both_ways) return {piece.level, eps_t_s_};
    return {piece.level, std::bit_ceil<std::uint64_t>(2 * lead_of(piece)) - 1};
  }

  bool load_residents(Buckets& cells, std::size_t cell, std::uint64_t skipped) {
    residents_.clear();
    tracks_.clear();
    residents_left_ = false;
    scales_.clear();
    cells.visit(cell, [&](Bytes chunk) {
      for_each_piece(chunk, [&](const Piece& piece, std::span<const Fix> fixes) {
        scales_.insert(scale_of(piece));
        if (!piece.resident) return;
        if (skipped > 0) {
          skipped -= piece.points;
        } else if (residents_.size() >= batch_points_) {
          residents_left_ = true;
        } else {
          add_residents(piece, fixes);
        }
      });
    });
    return !residents_.empty();
  }

  void add_residents(const Piece& piece, std::span<const Fix> fixes) {
    if (tracks_.empty() || tracks_.back().id.trajectory != piece.id.trajectory) {
      tracks_.push_back({piece.id, piece.tolerance_s});
    }
    const auto track = static_cast<std::uint32_t>(tracks_.size() - 1);
    std::uint32_t index = piece.first;
    for (const Fix& fix : fixes) residents_.push_back({fix, piece.id.object, index++, track});
  }

  void follow(const Piece& piece, std::span<const Fix> fixes) {
    if (piece.id.trajectory != followed_.trajectory) send_blocks();
    followed_ = piece.id;
    const std::int64_t lead_s = lead_of(piece);
    const std::int64_t back_s = piece.looks_both_ways ? lead_s + piece.tolerance_s : eps_t_s_;
    for (std::uint32_t i = 0; i < fixes.size(); ++i) {
      latest_index_ = piece.first + i;
      const Fix fix = turned(fixes[i], piece.turns);
      const Probe probe({fix.t + lead_s, fix.x, fix.y}, piece.id.object, radii_.of(fixes[i]),
                        back_s);
      std::span<const GridPoint*> hits = find_hits(probe);
      if (piece.looks_both_ways || probe.reach() >= half_turn_m) hits = own_hits(hits, piece, fix);
      link_point(probe, fix.t, hits);
      if (links_ - sent_links_ > batch_links_) send_blocks();
    }
  }

  /// Without those whose links another visit finds.
  std::span<const GridPoint*> own_hits(std::span<const GridPoint*> hits, const Piece& piece,
                                       const Fix& fix) const {
    const auto others = std::ranges::remove_if(hits, [&](const GridPoint* hit) {
      if (!planar_ && turns_towards(fix, hit->fix) != 0) return true;
      const std::int64_t span_s = std::abs(fix.t - hit->fix.t);
      return piece.looks_both_ways && (span_s <= eps_t_s_ || span_s > piece.tolerance_s ||
                                       std::pair(tracks_[hit->track].tolerance_s, hit->object) >
                                           std::pair(piece.tolerance_s, piece.id.object));
    });
    return hits.first(hits.size() - others.size());
  }

  /// The roots and divisions have a loop of their own, in which the processor overlaps them.
  void link_point(const Probe probe, std::int64_t t, std::span<const GridPoint* const> hits) {
    std::uint32_t* const weights = weights_.data();
    for (std::size_t i = 0; i < hits.size(); ++i) weights[i] = probe.weight_to(*hits[i]);
    const std::uint32_t index = latest_index_;
    for (std::size_t i = 0; i < hits.size(); ++i) {
      const GridPoint& hit = *hits[i];
      const auto lag_s = static_cast<std::int32_t>(t - hit.fix.t);
      block_for(hit.track).add({index, hit.index, weights[i], lag_s});
    }
    links_ += hits.size();
  }

  std::span<const GridPoint*> find_hits(const Probe probe) {
    std::size_t count = 0;
    grid_.for_each_likely_candidates(probe, [&](std::span<const GridPoint> candidates) {
      if (hits_.size() < count + candidates.size()) {
        hits_.resize(count + candidates.size());
        weights_.resize(hits_.size());
      }
      const GridPoint** const hits = hits_.data();
      for (const GridPoint& candidate : candidates) {
        hits[count] = &candidate;
        count += probe.links_to(candidate) ? 1 : 0;
      }
      candidate_tests_ += candidates.size();
    });
    return {hits_.data(), count};
  }

  LinkEncoder& block_for(std::uint32_t track) {
    if (tracks_[track].block == 0) open_block(track);
    return blocks_[tracks_[track].block - 1];
  }

  void open_block(std::uint32_t track) {
    if (open_tracks_.size() == blocks_.size()) blocks_.emplace_back();
    blocks_[open_tracks_.size()].start({followed_, tracks_[track].id});
    open_tracks_.push_back(track);
    tracks_[track].block = open_tracks_.size();
  }

  void send_blocks() {
    for (std::size_t i = 0; i < open_tracks_.size(); ++i) {
      send_to_both_owners(mail_, trajectories_, blocks_[i].block(), latest_index_);
      blocks_[i].release_if_large();
      tracks_[open_tracks_[i]].block = 0;
    }
    open_tracks_.clear();
    sent_links_ = links_;
  }

  const Trajectories& trajectories_;
  const Radii& radii_;
  std::int64_t eps_t_s_;
  bool planar_;
  Mail& mail_;
  std::size_t batch_points_;
  std::size_t batch_links_;

  std::vector<GridPoint> residents_;
  std::vector<Track> tracks_;
  bool residents_left_ = false;
  std::set<Scale> scales_;  // Those that the probes of the cell need.
  PointGrid grid_;

  Identity followed_;
  std::uint32_t latest_index_ = 0;
  std::vector<const GridPoint*> hits_;
  std::vector<std::uint32_t> weights_;
  std::vector<LinkEncoder> blocks_;
  std::vector<std::uint32_t> open_tracks_;
  std::uint64_t links_ = 0;
  std::uint64_t sent_links_ = 0;
  std::uint64_t candidate_tests_ = 0;
};

void warn_of_many_links(Job& job, double links, std::uint64_t points) {
  if (links < 2e7 || links < 100 * static_cast<double>(points)) return;
  job.warn(fmt::format(
      "the sample suggests about {:.0f} million links, {:.0f} for each point, and time and scratch "
      "space grow with them; lower --eps-sp or --eps-t, or leave parked objects out with "
      "--min-move",
      links / 1e6, links / static_cast<double>(points)));
}

/// Collective.
Layout plan_from_sample(Job& job, const ClusterOptions& options, Trajectories& trajectories,
                        const Radii& radii, std::int64_t eps_t_s) {
  const Sample sample = draw_sample(job, options, trajectories, radii, eps_t_s);
  const double links = sample.estimated_links();
  warn_of_many_links(job, links, trajectories.global_points());
  const bool root = job.comm().is_root();
  job.count_technical("sampled_points", root ? sample.entries.size() : 0);
  job.count_technical("estimated_links", root ? static_cast<std::uint64_t>(links) : 0);
  return plan_layout(job, sample, trajectories.global_points(), eps_t_s);
}

}  // namespace

void send_to_both_owners(Mail& links, const Trajectories& trajectories, Bytes block,
                         std::uint32_t order) {
  const auto pair = load<Pair>(block.data());
  const std::uint32_t a = pair.own.trajectory;
  const std::uint32_t b = pair.other.trajectory;
  links.send(trajectories.owner_of(a), pair_key(a, b), block, order);
  links.send(trajectories.owner_of(b), pair_key(b, a), block, order);
}

std::uint64_t find_links(Job& job, const ClusterOptions& options, Trajectories& trajectories,
                         const Radii& radii, const Timing& timing, Mail& links) {
  job.phase("partition");
  const Layout layout = plan_from_sample(job, options, trajectories, radii, timing.eps_t_s);
  Buckets cells(job.pool(), std::ranges::count(layout.ranks, job.comm().rank()));
  fill_cells(job, layout, trajectories, radii, timing, options.planar, cells);

  job.phase("link");
  CellSearch search(job, trajectories, radii, timing.eps_t_s, options.planar, links);
  for (std::size_t cell = 0; cell < cells.count(); ++cell) {
    search.search(cells, cell);
    job.progress(cell + 1, cells.count());
  }
  job.count("links", search.links());
  job.count_technical("cells", cells.count());
  job.count_technical("candidate_tests", search.candidate_tests());
  return job.comm().sum(search.links());
}

}  // namespace geoshard::cluster
