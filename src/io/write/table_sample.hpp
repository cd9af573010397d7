#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "engine/buckets.hpp"
#include "engine/job.hpp"
#include "io/write/result_sample.hpp"
#include "io/write/row_preference.hpp"

namespace geoshard {

/// Whether the run is to have a map. If not, a job makes no TableSample.
inline bool is_sampled(const Job& job) { return static_cast<bool>(job.options().on_sample); }

/// Keeps of a table's rows on all ranks those with the least claims, as many as a map takes. A rank
/// holds at most twice that, in the pool, and rank 0 receives no more than is kept.
class TableSample {
 public:
  TableSample(Job& job, const TableLayout& layout);

  /// As ResultTable::add.
  void add(Bytes key, std::span<const Value> row) { add(preference_.claim_of(row), key, row); }
  void add(Claim claim, Bytes key, std::span<const Value> row);

  /// Collective. Only rank 0 gets the rows.
  ResultSample gather();

  /// Collective. Gathers them for RunOptions::on_sample.
  void finish();

  /// After `gather`, every rank knows this of any rank's row.
  bool keeps(Claim claim) const { return claim < bar_; }

 private:
  struct Weighed {
    Claim claim;
    std::uint64_t weight = 0;
  };

  /// Leaves those that fit and, if there are more, the next, whose claim it returns.
  static std::optional<Claim> cut(std::vector<Weighed>& rows);

  void append_field(const Column& column, const Value& value);
  void store(const ResultSample::Row& row);
  void lower_bar(Claim bar);
  void for_each_sketch(FunctionRef<void(const Sketch&)> visit);

  /// Collective.
  double agree_on_tolerance();

  Job& job_;
  TableLayout layout_;
  RowPreference preference_;
  std::size_t lon_;  // These columns place a row that has no geometry, if the table has them.
  std::size_t lat_;
  std::optional<Sketcher> sketcher_;
  std::uint64_t offered_ = 0;
  Claim bar_{UINT64_MAX, UINT64_MAX};  // The least that is known to be left out.
  std::vector<Weighed> weighed_;       // The stored rows, and the bar's.
  std::uint64_t weight_ = 0;           // Of those.
  Buckets rows_;                       // They move between two buckets as they are thinned.
  std::size_t bucket_ = 0;
  ResultSample::Row row_;
};

}  // namespace geoshard
