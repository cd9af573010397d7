#pragma once

#include <cstdint>
#include <vector>

#include "geoshard/traffic.hpp"
#include "jobs/traffic/intake.hpp"
#include "jobs/traffic/stream/round.hpp"
#include "stores/kafka/kafka.hpp"

namespace geoshard::traffic {

/// Reads one rank's partitions, a round at a time.
class TopicReader {
 public:
  TopicReader(Job& job, const TrafficOptions& options, const ZoneGroups& zones,
              kafka::Consumer& consumer);

  Harvest read_round(const Plan& plan);

  /// Collective. Adds the counts of all rounds to the summary.
  void report();

 private:
  struct Partition {
    int number = 0;
    Assignment assignment;
    bool was_polled = false;
    bool had_messages = false;

    bool is_to_read() const { return !assignment.is_held && !assignment.is_finished(); }
  };

  void follow(const Plan& plan);
  void read_for_an_interval();
  std::size_t poll(Partition& partition);
  void take(Partition& partition, std::int64_t offset, Bytes message);
  void set_aside(const char* reason, const Partition& partition, std::int64_t offset, Bytes text);
  void describe_partitions();
  bool is_full();

  Job& job_;
  const TrafficOptions& options_;
  kafka::Consumer& consumer_;
  Hour max_delay_h_;
  bool samples_events_;
  FieldReader fields_;
  Intake intake_;
  std::vector<Partition> partitions_;
  std::size_t turn_ = 0;
  Frontier frontier_;
  Harvest harvest_;
  std::uint64_t set_aside_bytes_ = 0;
  std::uint64_t messages_ = 0;
  std::uint64_t headers_ = 0;
  std::uint64_t bad_messages_ = 0;
};

}  // namespace geoshard::traffic
