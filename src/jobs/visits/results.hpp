#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "jobs/visits/passages.hpp"
#include "jobs/visits/zone_totals.hpp"

namespace geoshard::visits {

/// Joins each track's stretches into visits, and hands those to every output that was asked for.
class Results {
 public:
  /// Collective. Has the source carry the kept columns.
  Results(Job& job, const VisitsOptions& options, TrackSource& source, SpreadLayer& zones);

  void add(Track& track, std::span<Visit> stretches);

  /// Collective.
  void finish(bool has_tracks);

 private:
  void write(const Track& track, const Visit& visit);

  Job& job_;
  const VisitsOptions& options_;
  VisitJoiner joiner_;
  const CarriedColumns& carried_;
  CarriedColumns::Selection kept_;
  std::optional<RowTable> table_;
  std::optional<Passages> passages_;
  std::optional<ZoneTotals> totals_;
  SortKey key_;
  std::uint64_t visits_ = 0;
  std::uint64_t fixes_ = 0;
  std::uint64_t fixes_in_visits_ = 0;
};

}  // namespace geoshard::visits
