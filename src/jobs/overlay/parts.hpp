#pragma once

#include <cstdint>
#include <optional>

#include "geometry/measure.hpp"
#include "jobs/overlay/settings.hpp"
#include "pairs/results/match_tally.hpp"

namespace geoshard::overlay {

/// A row of the result, but for its shape.
struct Part {
  int dimension = 0;
  double size = 0;
  PerSide<std::optional<double>> shares;  ///< Of a shape of that dimension.
  std::optional<Side> whole;              ///< It is that side's shape.
};

/// Writes parts, or sums them up.
class Parts {
 public:
  /// Collective. Make it before reading.
  Parts(Job& job, const Settings& settings, OpenSides& inputs, bool in_metres);

  /// Collective. Call it before adding anything.
  void adapt_to(const Sides& sides);

  /// If not, `add` ignores the shapes.
  bool needs_shapes() const { return cut_shapes_ || maps_shapes_; }

  /// The target is null for a clip or a difference. If a part is whole, `shape` is that side's.
  void add(const PerSide<const Record*>& records, const Part& part, GeometryView shape);

  PairOutput& output() { return output_; }
  MatchTally& tally() { return tally_; }

  /// Collective. Returns the number of parts on all ranks.
  std::uint64_t finish();

 private:
  Job& job_;
  const Settings& settings_;
  std::vector<Column> columns_;
  PairOutput output_;
  MatchTally tally_;
  std::optional<WrittenGeometry> cut_shapes_;
  PerSide<std::optional<WrittenGeometry>> whole_shapes_;
  bool maps_shapes_;
  std::uint64_t count_ = 0;
  SortKey key_;
};

}  // namespace geoshard::overlay
