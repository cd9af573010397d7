#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/buckets.hpp"
#include "geoshard/traffic.hpp"
#include "jobs/traffic/tally.hpp"
#include "movement/events/event.hpp"
#include "stores/load.hpp"

namespace geoshard::traffic {

/// Brings the daily totals of files to a database, each file's apart.
class FileTotals {
 public:
  /// Collective.
  FileTotals(Job& job, const TrafficOptions& options, Input& events,
             const std::vector<std::string>& group_names);

  /// The events and cells that follow are from this file.
  void begin_file(const std::string& path) { input_ = load_.input_of(path); }

  void note(const Event& event) { load_.rows_of(input_).add(hash_of(event)); }

  void add(std::span<const Cell> cells);

  /// Collective. Cells that can be late also miss the days that end at or before `closed`.
  void finish(Hour closed);

 private:
  struct FileCell {
    std::uint64_t input;
    Cell cell;
  };

  Job& job_;
  const TrafficOptions& options_;
  const std::vector<std::string>& names_;
  std::unique_ptr<stores::Store> table_;  // On rank 0.
  stores::Load load_;
  std::uint32_t input_ = 0;
  Buckets cells_;
};

}  // namespace geoshard::traffic
