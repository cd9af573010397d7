#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/numbers/exact_sum.hpp"
#include "core/time/calendar.hpp"
#include "engine/reduce_by_key.hpp"
#include "geoshard/visits.hpp"
#include "io/read/features/layer.hpp"
#include "io/write/row_table.hpp"
#include "jobs/visits/visit.hpp"

namespace geoshard::visits {

/// `--totals`: how each zone was used, in each period.
class ZoneTotals {
 public:
  /// Collective.
  ZoneTotals(Job& job, const VisitsOptions& options, SpreadLayer& zones);

  /// All visits of a measured track.
  void add(const Track& track, std::span<const Visit> visits);

  /// Collective.
  void finish();

 private:
  /// A zone's shapes come before its periods.
  using Key = std::pair<Bytes, std::int64_t>;
  static constexpr std::int64_t of_shapes = INT64_MIN;

  struct Total {
    std::uint64_t visits = 0;
    std::uint64_t objects = 0;
    ExactSum duration_us;
    ExactSum length_m;
    std::map<std::uint64_t, std::vector<std::uint64_t>> shapes;  // Their blocks, by row.

    void merge(const Total& other);
    std::size_t heap_bytes() const { return duration_us.heap_bytes() + length_m.heap_bytes(); }
    static auto fields(auto& self) {
      return std::tie(self.visits, self.objects, self.duration_us, self.length_m, self.shapes);
    }
  };

  /// What a visit has of one period.
  struct Share {
    Bytes zone;
    Calendar::Period period = 0;
    std::size_t visit = 0;
    std::int64_t duration_us = 0;
    double length_m = 0;
  };

  Job& job_;
  std::optional<Calendar> calendar_;
  RowTable table_;
  ReduceByKey<Key, Total> totals_;
  ScratchArray<Share> shares_;
};

}  // namespace geoshard::visits
