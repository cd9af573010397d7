#include "movement/cells.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "partitioners/partitioners.hpp"

namespace geoshard {
namespace {

/// Tiles that copy work more often than this are smaller than its reach makes worthwhile.
constexpr double most_copies = 1.5;

class Planner {
 public:
  /// Weights go half by count and half by cost, so that a cell has neither many items nor much
  /// work.
  explicit Planner(std::span<const CellWork> sample) : sample_(sample) {
    double total = 0;
    for (const CellWork& work : sample) total += work.cost;
    for (const CellWork& work : sample) {
      const double weight = 1 + (work.cost / total * static_cast<double>(sample.size()));
      const Box& reach = work.reach;
      times_.push_back({work.time, weight});
      places_.push_back({(reach.min_x + reach.max_x) / 2, (reach.min_y + reach.max_y) / 2, weight});
      extent_.expand(places_.back().x, places_.back().y);
    }
  }

  void cut_time(std::uint32_t slabs, std::int64_t least_length) {
    cells_ = {time_partition(times_, slabs, least_length)};
  }

  /// As far as it takes to have that many cells.
  void cut_space(const Partitioner& partitioner, std::uint32_t cells) {
    cells_.tiles =
        partitioner.partition(places_, extent_, std::max(1U, cells / cells_.slabs.count()));
    cells_.tile_count = cells_.tiles->cell_count();
  }

  void cut_automatically(const CellWishes& wishes) {
    cut_time(wishes.cells, wishes.useful_slab);
    if (wishes.cells / cells_.slabs.count() < 2) return;
    for (std::uint32_t cells = wishes.cells; cells / cells_.slabs.count() > 1; cells /= 2) {
      cut_space(*make_partitioner("bsp"), cells);
      if (!copies_too_often()) return;
    }
    cut_time(wishes.cells, wishes.shortest_slab);
  }

  /// Small cells go to the ranks in time order. Ids often rise with time, and then most of the
  /// work stays where it is.
  SpaceTimeCells assign(int ranks) && {
    std::vector<double> costs(cells_.cell(cells_.slabs.count(), 0), 0.01);
    for (std::size_t i = 0; i < sample_.size(); ++i) {
      costs[cells_.cell(cells_.slabs.slab_of(sample_[i].time),
                        cells_.tile_of(places_[i].x, places_[i].y))] += sample_[i].cost;
    }
    const double share = std::accumulate(costs.begin(), costs.end(), 0.0) / ranks;
    if (std::ranges::max(costs) > share / 10) {
      cells_.ranks = assign_to_ranks(costs, ranks);
      return std::move(cells_);
    }
    double before = 0;
    for (const double cost : costs) {
      cells_.ranks.push_back(std::min(ranks - 1, static_cast<int>((before + (cost / 2)) / share)));
      before += cost;
    }
    return std::move(cells_);
  }

 private:
  bool copies_too_often() const {
    double spare = most_copies * static_cast<double>(sample_.size());
    std::vector<std::uint32_t> tiles;
    for (const CellWork& work : sample_) {
      cells_.tiles_of(work.reach, tiles);
      spare -= static_cast<double>(tiles.size());
      if (spare < 0) return true;
    }
    return false;
  }

  std::span<const CellWork> sample_;
  std::vector<SampleTime> times_;
  std::vector<SamplePoint> places_;
  Box extent_;
  SpaceTimeCells cells_;
};

}  // namespace

void SpaceTimeCells::tiles_of(const Box& box, std::vector<std::uint32_t>& found) const {
  found.clear();
  tiles ? tiles->cells_of(box, found) : found.push_back(0);
}

void SpaceTimeCells::tiles_on_globe(const Box& box, std::vector<std::uint32_t>& found) const {
  tiles_of(box, found);
  if (!tiles || (box.min_x > -180 && box.max_x < 180)) return;
  if (box.min_x <= -180) tiles->cells_of({box.min_x + 360, box.min_y, 180, box.max_y}, found);
  if (box.max_x >= 180) tiles->cells_of({-180, box.min_y, box.max_x - 360, box.max_y}, found);
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
}

SpaceTimeCells plan_cells(Job& job, std::span<const CellWork> sample, CellWishes wishes) {
  const RunOptions& options = job.options();
  std::string method = options.partitioner.empty() ? "auto" : options.partitioner;
  if (options.own_partitioner) method = "own";
  if (options.partitions != 0) wishes.cells = options.partitions;

  Planner planner(sample);
  if (method == "auto") {
    planner.cut_automatically(wishes);
  } else if (method == "time") {
    planner.cut_time(wishes.cells, wishes.shortest_slab);
  } else {
    planner.cut_time(static_cast<std::uint32_t>(std::sqrt(wishes.cells)), wishes.shortest_slab);
    const auto named = options.own_partitioner ? nullptr : make_partitioner(method);
    planner.cut_space(named ? *named : *options.own_partitioner, wishes.cells);
  }
  SpaceTimeCells cells = std::move(planner).assign(job.comm().size());
  job.fact("partitioner", fmt::format("{}: {} time slabs by {} tiles", method, cells.slabs.count(),
                                      cells.tile_count));
  return cells;
}

}  // namespace geoshard
