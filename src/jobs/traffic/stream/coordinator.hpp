#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "geoshard/traffic.hpp"
#include "jobs/traffic/outputs.hpp"
#include "jobs/traffic/stream/checkpoint.hpp"
#include "jobs/traffic/stream/round.hpp"
#include "jobs/traffic/stream/stream_totals.hpp"
#include "stores/kafka/kafka.hpp"

namespace geoshard::traffic {

/// Rank 0's part of a stream: it adds up the ranks' sums, closes windows and writes results.
///
/// A round's state is saved before any of its results goes out, and holds the closed windows until
/// the next save. So a resumed run repeats at most one round's results, and repeats them exactly.
class Coordinator {
 public:
  /// Resumes from the checkpoint, if there is one.
  Coordinator(Job& job, const TrafficOptions& options, const ZoneGroups& zones,
              kafka::Consumer& consumer);

  /// Where the growing files stood at the checkpoint.
  const FileLengths& file_lengths() const { return file_lengths_; }

  /// Before the first round: opens the database, if the totals go to one.
  void connect_totals(Outputs& outputs, const ZoneGroups& zones);

  const Plan& plan() const { return plan_; }

  /// Ends a round and plans the next.
  void settle(std::span<const Harvest> harvests, Outputs& outputs);

 private:
  struct Activity {
    double quiet_s = 0;
    std::int64_t lag = 0;
  };

  void restore(const Checkpoint::Saved& saved);
  void save(Outputs& outputs);
  void assign_partitions();
  void check_topic_id(const std::string& id);
  void look_at_topic();
  void take_in(const Harvest& harvest, double round_s, Outputs& outputs);
  bool is_waited_for(std::size_t partition) const;
  Watermark slowest() const;
  Watermark fastest() const;
  void close_windows();
  void write_results(Outputs& outputs);
  void hold_partitions_ahead();
  void show_progress(std::uint64_t messages, double round_s);

  Job& job_;
  const TrafficOptions& options_;
  kafka::Consumer& consumer_;
  Hour max_delay_h_;
  std::optional<Checkpoint> checkpoint_;
  int resumed_version_ = 0;
  std::string topic_id_;
  Reading reading_;
  stores::RowSample events_;  // Of the whole reading.
  Outage outage_;
  Ledger ledger_;
  FileLengths file_lengths_;
  Plan plan_;
  std::vector<Activity> activity_;
  std::uint64_t messages_ = 0;
  bool warned_of_bad_message_ = false;
  double round_start_s_;
  double latest_look_s_;
};

}  // namespace geoshard::traffic
