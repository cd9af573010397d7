#include "pairs/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/numbers/quantity.hpp"
#include "geoshard/error.hpp"
#include "pairs/costs.hpp"
#include "partitioners/partitioners.hpp"

namespace geoshard::pairs {
namespace {

bool leaves_choice(const RunOptions& run) {
  return !run.own_partitioner && (run.partitioner.empty() || run.partitioner == "auto");
}

/// Collective. Whether the ranks would have like work if these rows stayed where they were read.
bool is_balanced_as_read(const Comm& comm, std::span<const WeighedRow> own) {
  double cost = 0;
  for (const WeighedRow& row : own) cost += row.cost.weight;
  const auto load = static_cast<std::uint64_t>(std::min(cost, 0x1p63 / comm.size()));
  const auto greatest = static_cast<double>(comm.max(load));
  return greatest <= 1.2 * static_cast<double>(comm.sum(load)) / comm.size();
}

std::optional<Side> side_to_broadcast(const Job& job, const Request& request, const Sides& sides,
                                      const Samples& samples) {
  const RunOptions& run = job.options();
  const Side small =
      sides[source].global_footprint() < sides[target].global_footprint() ? source : target;
  const double small_bytes = sides[small].global_footprint();
  if (run.partitioner == "broadcast") {
    if (small_bytes <= job.working_bytes()) return small;
    throw Error(fmt::format("the {} needs {} on every rank, too much to broadcast within --memory",
                            name_of(small), format_size(small_bytes)),
                "take another --partitioner, or raise --memory");
  }
  const bool pays = request.algorithm != "nested-loop" && may_broadcast(job, sides, small) &&
                    is_balanced_as_read(job.comm(), samples.own[other(small)]);
  return pays ? std::optional(small) : std::nullopt;
}

std::uint32_t usual_cells(const Job& job, const Sides& sides) {
  return cells_for(sides[source].global_footprint() + sides[target].global_footprint(),
                   job.comm().size(), batch_bytes(job));
}

/// A few rows a cell are enough to draw them. So it grows with the cells, as their table does.
std::size_t common_sample_rows(const Job& job, const Sides& sides) {
  const std::uint64_t cells = std::max(job.options().partitions, usual_cells(job, sides));
  return std::min(std::max<std::uint64_t>(8192, 2 * cells),
                  job.working_bytes() / 16 / sizeof(WeighedRow));
}

Plan plan_of(const Job& job, const Request& request, const Sides& sides, const Samples& samples,
             const Partitioner& partitioner) {
  const RunOptions& run = job.options();
  PlanRequest wish{.partitioner = &partitioner,
                   .extent = joint_extent(sides),
                   .ranks = job.comm().size(),
                   .batch_bytes = batch_bytes(job),
                   .group_bytes = batch_bytes(job),
                   .cells = run.partitions,
                   .may_fit_cuts = leaves_choice(run)};
  if (request.algorithm == "nested-loop") {
    // Without an index, the cells are all that keeps the work from growing as the square.
    const std::uint64_t rows = sides[source].global_rows + sides[target].global_rows;
    const auto by_rows = std::min<std::uint64_t>({rows / 256, 1024ULL * wish.ranks, 1U << 17});
    wish.group_bytes = 0;
    if (wish.cells == 0) wish.cells = std::max<std::uint32_t>(usual_cells(job, sides), by_rows);
  }
  return make_plan(samples, wish);
}

}  // namespace

bool leaves_placement_open(const Job& job) {
  return leaves_choice(job.options()) && job.options().partitions == 0;
}

bool may_broadcast(const Job& job, const Sides& sides, Side side) {
  const double bytes = sides[side].global_footprint();
  return leaves_placement_open(job) && bytes <= batch_bytes(job) / 2 &&
         bytes * (job.comm().size() - 1) <= sides[other(side)].global_footprint() / 2;
}

Placement::Placement(Job& job, const Request& request, const Sides& sides,
                     std::optional<Side> chosen)
    : groups_(job.comm().size(), 1) {
  const Samples samples = draw_samples(job, sides, common_sample_rows(job, sides));
  broadcast_ = chosen ? chosen : side_to_broadcast(job, request, sides, samples);
  if (broadcast_) {
    for (std::uint32_t rank = 0; rank < groups_.size(); ++rank) places_found_.push_back({rank, 0});
    job.fact("partitioner", "broadcast");
    return;
  }

  const std::string name = leaves_choice(job.options()) ? "kdb" : job.options().partitioner;
  std::shared_ptr<const Partitioner> partitioner = job.options().own_partitioner;
  job.fact("partitioner", partitioner ? "own" : name);
  if (!partitioner) partitioner = make_partitioner(name);
  plan_ = plan_of(job, request, sides, samples, *partitioner);

  std::ranges::fill(groups_, 0);
  for (Layout& layout : plan_.layouts) {
    layout.number_groups_after(groups_);
    if (!job.comm().is_root()) continue;
    job.count_technical("layouts", 1);
    job.count_technical("cells", layout.cell_count());
    job.count_technical("split_cells", layout.split_cell_count());
  }
}

const std::vector<Place>& Placement::places_of(Side side, const Box& box, std::uint64_t row) {
  std::vector<Place>& places = places_found_;
  if (broadcast_) return places;
  places.clear();
  PerSide<std::size_t> classes{};
  classes[side] = plan_.class_of(side, box);
  for (std::size_t& partners = classes[other(side)]; partners < plan_.classes[other(side)];
       ++partners) {
    plan_.layouts[plan_.layout_of(classes)].add_places(side, box, row, places);
  }
  make_distinct(places);
  return places;
}

Place Placement::owner_of(const PerSide<Box>& boxes, const PerSide<std::uint64_t>& rows) const {
  const std::size_t layout = plan_.layout_of(
      {plan_.class_of(source, boxes[source]), plan_.class_of(target, boxes[target])});
  return plan_.layouts[layout].owner_of(boxes, rows);
}

}  // namespace geoshard::pairs
