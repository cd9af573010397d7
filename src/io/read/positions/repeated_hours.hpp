#pragma once

#include <cstdint>
#include <string_view>

#include "core/sort_key.hpp"
#include "core/time/time.hpp"
#include "engine/sorter.hpp"
#include "io/read/positions/positions.hpp"

namespace geoshard {

/// Holds back the rows whose clock times lie around a setback of the clocks, and tells from the
/// order of each object's rows which pass through the repeated hour they are of.
class RepeatedHours {
 public:
  RepeatedHours(Job& job, const PositionRequest& request)
      : job_(job), request_(request), rows_(job.pool()) {}

  /// In the order of the input. A time that occurs twice comes as the earlier one.
  void add(const PositionBatch& batch, std::size_t row, std::string_view object, Setback setback);

  /// Collective. A row that the order does not settle is counted, and left out of `tracks`.
  void replay(bool tracks, std::uint32_t source, FunctionRef<void(const PositionBatch&)> consume);

 private:
  Job& job_;
  const PositionRequest& request_;
  Sorter rows_;
  SortKey key_;
  std::string value_;
};

}  // namespace geoshard
