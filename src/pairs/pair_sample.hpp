#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "io/write/table_sample.hpp"
#include "pairs/sides.hpp"

namespace geoshard::pairs {

/// What a two-sided job's map shows: each side's features with their numbers of matches, and the
/// output's rows, which refer to them by row number, since ids may repeat.
class PairSample {
 public:
  /// Collective. Takes the features of the sides, which have just been read. `output` has no
  /// geometry. Targets without ids are numbered from `first_target_number`.
  PairSample(Job& job, const Request& request, const PerSide<std::vector<KeptColumn>>& kept,
             const Sides& sides, TableLayout output, int first_target_number = 0);

  /// Every match, whether or not the output lists it.
  void count_match(const PerSide<const Record*>& records);

  /// A row of the output. `shape` is one that the job has made, in the sides' common system.
  void add(Bytes key, std::span<const Value> values, const PerSide<const Record*>& records,
           std::optional<GeometryView> shape = {});

  /// Collective.
  void finish();

 private:
  using Matches = PerSide<std::unordered_map<std::uint64_t, std::int64_t>>;

  void take_features(Side side, const SideRows& rows, std::span<const KeptColumn> kept,
                     const std::string& crs, int first_number);

  Job& job_;
  bool has_matches_;                              // A clip or a difference has no pairs.
  PerSide<std::optional<TableSample>> samplers_;  // A self-join has only the source's.
  PerSide<ResultSample> features_;
  Matches matches_;
  std::optional<TableSample> output_;
  std::vector<Value> row_;
};

}  // namespace geoshard::pairs
