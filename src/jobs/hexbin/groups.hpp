#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "engine/reduce_by_key.hpp"
#include "io/read/group_columns.hpp"
#include "io/read/positions/positions.hpp"
#include "jobs/hexbin/tally.hpp"

namespace geoshard::hexbin {

/// What `--by` and `--distinct` add to a row.
struct Extras {
  std::span<const Value> by;
  Bytes order;  ///< Among the groups of a bin.
  std::span<const Value> distinct_counts;
};

/// The totals of a run with `--by` or `--distinct`. Distinct values are part of the keys, so a cell
/// may have any number.
class Groups {
 public:
  static bool are_wanted(const HexbinOptions& options) {
    return !options.by.empty() || !options.distinct.empty();
  }

  Groups(Job& job, const HexbinOptions& options, const Input& positions);

  const GroupColumns& by() const { return by_; }
  std::vector<Column> distinct_columns() const;

  /// What the batches must have as their kept columns.
  std::vector<KeptColumn> kept() const;

  /// Takes each position's hexagon at each level, and its period.
  void add(const PositionBatch& batch, const Grid& grid, std::span<const std::vector<Place>> places,
           std::span<const Period> periods);

  /// Collective.
  void shuffle() { totals_.shuffle<Row>(job_.comm()); }

  void drain(FunctionRef<void(const Bin&, const Total&, const Extras&)> visit);

 private:
  struct Row {
    Bin bin;
    Bytes group;
  };

  /// A row's distinct values come before its total, which has the last number.
  struct Key {
    Row row;
    std::uint32_t column = 0;
    Bytes value;
  };

  Job& job_;
  GroupColumns by_;
  std::vector<KeptColumn> distinct_;
  ReduceByKey<Key, Total> totals_;
};

}  // namespace geoshard::hexbin
