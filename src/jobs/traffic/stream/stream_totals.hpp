#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "engine/job.hpp"
#include "geoshard/traffic.hpp"
#include "jobs/traffic/stores.hpp"
#include "stores/revision.hpp"

namespace geoshard::traffic {

/// One reading of a topic. Readings with equal digests count the same messages in the same way.
using Reading = stores::Input::Source;

/// Keeps a stream's share of the totals in a database, beside those of other inputs.
class StreamTotals : public Store {
 public:
  /// The names must outlive it, as must the sample, which grows as the stream is read.
  StreamTotals(Job& job, const TrafficOptions& options, std::span<const std::string> group_names,
               const Reading& reading, const stores::RowSample& events);

  /// Whether the database had met this reading before.
  bool was_known() const { return was_known_; }

  /// A share never shrinks, so a topic that is read again does not undo finished days.
  void write(std::span<const Result> days) override { write(days, options_.replace); }

  /// For days whose stored rows are known to come from this reading.
  void take_over(std::span<const Result> days) { write(days, true); }

 private:
  void enrol(const Reading& reading);
  void write(std::span<const Result> days, bool replaces);

  /// Adds to `dates` those that were written before the sample could tell.
  void find_twins(stores::Periods& dates);

  void drop_twins(stores::Row& row) const;
  void edit(stores::Row& row, const stores::Revision& revision, bool replaces) const;

  Job& job_;
  const TrafficOptions& options_;
  std::span<const std::string> names_;
  const stores::RowSample& events_;
  std::unique_ptr<stores::Store> table_;
  stores::Input record_;
  stores::InputId id_ = stores::unknown_input;
  bool was_known_ = false;
  std::set<stores::InputId> rivals_;  // Other readings of the topic, and the unknown input.
  std::map<stores::InputId, stores::Input> others_;
  std::set<stores::InputId> twins_;  // Those of the others that have many of the same events.
};

}  // namespace geoshard::traffic
