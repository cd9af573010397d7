#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "geoshard/partitioner.hpp"
#include "pairs/record.hpp"

namespace geoshard::pairs {

/// A rank, and one of its groups of cells. A group is meant to fit in memory.
struct Place {
  std::uint32_t rank = 0;
  std::uint32_t group = 0;

  auto operator<=>(const Place&) const = default;
};

/// Rows of one side, as the sample estimates them.
struct Load {
  double rows = 0;
  double bytes = 0;  ///< Their `footprint`.

  void add(const Load& more) {
    rows += more.rows;
    bytes += more.bytes;
  }
};

/// The side that is held block by block while the other passes by once for each block.
Side outer_side(const PerSide<Load>& loads, double batch_bytes);

/// A sampled row, and the rows and work that it stands for.
struct WeighedRow {
  Box box;
  Load load;
  SamplePoint cost;
};

using WeighedRows = PerSide<std::vector<WeighedRow>>;

/// A small sample draws the cells, and the larger ones that stay on their ranks weigh them.
struct Samples {
  WeighedRows common;  ///< The same on every rank.
  WeighedRows own;
  std::function<void(std::span<double>)> add_up;  ///< Collective. Sums each over the ranks.
};

/// The cells of one partition, shared out to the ranks by cost and gathered into groups.
class Layout {
 public:
  /// In bytes of footprint, over all ranks.
  struct Effort {
    PerSide<std::vector<double>> stored_by_row;
    double stored = 0;
    double sent = 0;    ///< Stored if each rank had one group.
    double passed = 0;  ///< Through batches.
  };

  /// Collective.
  Layout(std::unique_ptr<Partition> partition, const Samples& samples, int ranks,
         double group_bytes);

  /// For each rank.
  std::span<const std::uint32_t> group_counts() const { return groups_; }

  std::size_t cell_count() const { return cells_.size(); }
  std::size_t split_cell_count() const;

  Effort effort(const WeighedRows& sample, double batch_bytes);

  /// Numbers each rank's groups after the `taken` ones, and adds them to these.
  void number_groups_after(std::span<std::uint32_t> taken);

  /// Appends the places that need the row, some maybe more than once.
  void add_places(Side side, const Box& box, std::uint64_t row, std::vector<Place>& places);

  /// The one place, of those that both rows go to, that verifies them.
  Place owner_of(const PerSide<Box>& boxes, const PerSide<std::uint64_t>& rows) const;

 private:
  /// A hot cell has several slices. Each takes a share of one side's rows and all of the other's.
  struct Cell {
    std::uint32_t first_slice = 0;
    std::uint32_t slices = 1;
    Side sliced = source;

    std::uint32_t slice_of(std::uint64_t row) const;
  };

  void assign_slices(const Samples& samples);
  std::vector<double> slice_footprints(const WeighedRows& sample);
  void form_groups(const Samples& samples, double most_bytes);

  template <class Visit>
  void for_each_slice(Side side, const Box& box, std::uint64_t row, const Visit& visit);

  std::unique_ptr<Partition> partition_;
  std::vector<Cell> cells_;
  std::vector<Place> slices_;
  std::vector<std::uint32_t> groups_;
  std::vector<std::uint32_t> cells_found_;
};

/// Sorts them and drops repeats.
void make_distinct(std::vector<Place>& places);

}  // namespace geoshard::pairs
