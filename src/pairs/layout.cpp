#include "pairs/layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "core/hash.hpp"
#include "pairs/filters/filter.hpp"
#include "partitioners/partitioners.hpp"

namespace geoshard::pairs {
namespace {

double bytes_passed(const PerSide<Load>& loads, Side outer, double batch_bytes) {
  // A row is never divided, however large.
  const double blocks =
      std::min(std::ceil(2 * loads[outer].bytes / batch_bytes), loads[outer].rows);
  return loads[outer].bytes + std::max(blocks, 1.0) * loads[other(outer)].bytes;
}

}  // namespace

Side outer_side(const PerSide<Load>& loads, double batch_bytes) {
  const Side smaller = loads[source].bytes < loads[target].bytes ? source : target;
  const double if_larger = bytes_passed(loads, other(smaller), batch_bytes);
  return 2 * if_larger < bytes_passed(loads, smaller, batch_bytes) ? other(smaller) : smaller;
}

void make_distinct(std::vector<Place>& places) {
  if (places.size() < 2) return;
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
}

Layout::Layout(std::unique_ptr<Partition> partition, const Samples& samples, int ranks,
               double group_bytes)
    : partition_(std::move(partition)), groups_(ranks, 1) {
  assign_slices(samples);
  form_groups(samples, group_bytes);
}

std::size_t Layout::split_cell_count() const {
  return std::ranges::count_if(cells_, [](const Cell& cell) { return cell.slices > 1; });
}

std::uint32_t Layout::Cell::slice_of(std::uint64_t row) const {
  return first_slice + (slices == 1 ? 0 : place_of(mix(row), slices));
}

void Layout::assign_slices(const Samples& samples) {
  std::vector<double> cell_costs(2 * partition_->cell_count());
  for (const Side side : both_sides) {
    for (const WeighedRow& row : samples.own[side]) {
      cell_costs[(2 * partition_->cell_of(row.cost.x, row.cost.y)) + side] += row.cost.weight;
    }
  }
  samples.add_up(cell_costs);
  const double total = std::accumulate(cell_costs.begin(), cell_costs.end(), 0.0);
  const int ranks = static_cast<int>(groups_.size());
  const double hot_cost = std::max(total / ranks / 4, 1.0);
  std::vector<double> slice_costs;
  for (std::size_t cell = 0; cell < partition_->cell_count(); ++cell) {
    const auto cost = std::span(cell_costs).subspan(2 * cell, 2);
    const double both = cost[source] + cost[target];
    const auto slices =
        static_cast<std::uint32_t>(std::clamp<double>(std::ceil(both / hot_cost), 1, ranks));
    cells_.push_back({static_cast<std::uint32_t>(slice_costs.size()), slices,
                      cost[source] > cost[target] ? source : target});
    slice_costs.insert(slice_costs.end(), slices, both / slices);
  }
  for (const int rank : assign_to_ranks(slice_costs, ranks)) {
    slices_.push_back({static_cast<std::uint32_t>(rank), 0});
  }
}

template <class Visit>
void Layout::for_each_slice(Side side, const Box& box, std::uint64_t row, const Visit& visit) {
  cells_found_.clear();
  partition_->cells_of(box, cells_found_);
  for (const std::uint32_t index : cells_found_) {
    const Cell& cell = cells_[index];
    if (cell.sliced == side) {
      visit(cell.slice_of(row));
    } else {
      for (std::uint32_t i = 0; i < cell.slices; ++i) visit(cell.first_slice + i);
    }
  }
}

/// A row that goes to several slices of one rank counts for the first of them.
std::vector<double> Layout::slice_footprints(const WeighedRows& sample) {
  std::vector<double> bytes(slices_.size());
  std::vector<std::uint64_t> latest_row(groups_.size());
  std::uint64_t row = 0;
  for (const Side side : both_sides) {
    for (const WeighedRow& sampled : sample[side]) {
      for_each_slice(side, sampled.box, ++row, [&](std::uint32_t slice) {
        if (std::exchange(latest_row[slices_[slice].rank], row) == row) return;
        bytes[slice] += sampled.load.bytes;
      });
    }
  }
  return bytes;
}

void Layout::form_groups(const Samples& samples, double most_bytes) {
  // Leaves room for the sample's error, and for rows that also reach into other groups.
  const double aim = 0.7 * most_bytes;
  std::vector<double> bytes = slice_footprints(samples.own);
  samples.add_up(bytes);
  std::vector<double> in_latest_group(groups_.size());
  for (std::size_t slice = 0; slice < slices_.size(); ++slice) {
    const std::uint32_t rank = slices_[slice].rank;
    double& held = in_latest_group[rank];
    if (held > 0 && bytes[slice] > 0 && held + bytes[slice] > aim) {
      ++groups_[rank];
      held = 0;
    }
    held += bytes[slice];
    slices_[slice].group = groups_[rank] - 1;
  }
}

Layout::Effort Layout::effort(const WeighedRows& sample, double batch_bytes) {
  Effort effort;
  std::map<Place, PerSide<Load>> loads;
  std::vector<Place> places;
  std::uint64_t number = 0;
  for (const Side side : both_sides) {
    for (const WeighedRow& row : sample[side]) {
      places.clear();
      add_places(side, row.box, ++number, places);
      make_distinct(places);
      for (std::size_t i = 0; i < places.size(); ++i) {
        loads[places[i]][side].add(row.load);
        if (i == 0 || places[i].rank != places[i - 1].rank) effort.sent += row.load.bytes;
      }
      effort.stored += effort.stored_by_row[side].emplace_back(places.size() * row.load.bytes);
    }
  }
  for (const auto& [place, load] : loads) {
    effort.passed += bytes_passed(load, outer_side(load, batch_bytes), batch_bytes);
  }
  return effort;
}

void Layout::number_groups_after(std::span<std::uint32_t> taken) {
  for (Place& slice : slices_) slice.group += taken[slice.rank];
  for (std::size_t rank = 0; rank < taken.size(); ++rank) taken[rank] += groups_[rank];
}

void Layout::add_places(Side side, const Box& box, std::uint64_t row, std::vector<Place>& places) {
  for_each_slice(side, box, row, [&](std::uint32_t slice) { places.push_back(slices_[slice]); });
}

Place Layout::owner_of(const PerSide<Box>& boxes, const PerSide<std::uint64_t>& rows) const {
  const Point corner = reference_point(boxes[source], boxes[target]);
  const Cell& cell = cells_[partition_->cell_of(corner.x, corner.y)];
  return slices_[cell.slice_of(rows[cell.sliced])];
}

}  // namespace geoshard::pairs
