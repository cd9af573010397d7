#include "jobs/traffic/stream/topic_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "core/system/clock.hpp"
#include "core/system/interrupt.hpp"
#include "io/read/columns/columns.hpp"
#include "jobs/traffic/outputs.hpp"
#include "jobs/traffic/settings.hpp"

namespace geoshard::traffic {
namespace {

FieldReader field_reader_for(const InputOptions& events) {
  return {TimeParser(events.time_format.empty() ? "iso" : events.time_format, input_zone(events)),
          TimeZone(events.timezone)};
}

}  // namespace

TopicReader::TopicReader(Job& job, const TrafficOptions& options, const ZoneGroups& zones,
                         kafka::Consumer& consumer)
    : job_(job),
      options_(options),
      consumer_(consumer),
      max_delay_h_(stream_delay_h(options)),
      samples_events_(is_store(options.totals)),
      fields_(field_reader_for(options.events)),
      intake_(zones, options) {}

Harvest TopicReader::read_round(const Plan& plan) {
  follow(plan);
  read_for_an_interval();
  harvest_.stop_requested = GracefulStop::requested();
  describe_partitions();
  harvest_.cells.assign(intake_.tally().cells().begin(), intake_.tally().cells().end());
  intake_.tally().clear();
  set_aside_bytes_ = 0;
  messages_ += harvest_.messages;
  return std::exchange(harvest_, {});
}

void TopicReader::follow(const Plan& plan) {
  frontier_ = plan.frontier;
  intake_.set_latest_event_us(latest_event_us(options_));
  std::size_t own = 0;
  for (std::size_t number = job_.comm().rank(); number < plan.partitions.size();
       number += job_.comm().size(), ++own) {
    const Partition partition{static_cast<int>(number), plan.partitions[number]};
    if (own == partitions_.size()) {
      consumer_.start(partition.number, partition.assignment.bookmark.next_offset);
      partitions_.emplace_back();
    }
    partitions_[own] = partition;
  }
}

void TopicReader::read_for_an_interval() {
  const double deadline_s = wall_clock_s() + options_.interval_s.value_or(1);
  while (wall_clock_s() < deadline_s && !GracefulStop::requested() && !is_full() &&
         std::ranges::any_of(partitions_, &Partition::is_to_read)) {
    std::size_t messages = 0;
    for (std::size_t i = 0; i < partitions_.size() && !is_full(); ++i) {
      // Turns carry over from round to round, so that short rounds starve no partition.
      Partition& partition = partitions_[turn_++ % partitions_.size()];
      if (partition.is_to_read()) messages += poll(partition);
    }
    if (messages == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(harvest_.messages > 0 ? 1 : 10));
    }
  }
}

std::size_t TopicReader::poll(Partition& partition) {
  std::int64_t& next_offset = partition.assignment.bookmark.next_offset;
  const std::int64_t end_offset = partition.assignment.end_offset;
  const std::size_t count =
      consumer_.poll(partition.number, next_offset, [&](std::int64_t offset, Bytes message) {
        if (offset < end_offset) take(partition, offset, message);
      });
  next_offset = std::min(next_offset, end_offset);
  partition.was_polled = true;
  partition.had_messages |= count > 0;
  return count;
}

void TopicReader::take(Partition& partition, std::int64_t offset, Bytes message) {
  ++harvest_.messages;
  PartitionClock& clock = partition.assignment.bookmark.clock;
  try {
    const Event event = fields_.read_line(message);
    Hour closed = before_all_hours;
    const Intake::Outcome outcome = intake_.take(event, intake_.group_of(event), [&] {
      return closed = clock.pass(event.time_us, max_delay_h_);
    });
    if (outcome == Intake::Outcome::in_future) set_aside("future", partition, offset, message);
    if (outcome != Intake::Outcome::summed) return;
    if (samples_events_) harvest_.events.add(hash_of(event));
    if (options_.set_aside.empty()) return;
    if (const char* const reason = lateness(hour_of(event.time_us), frontier_.at_least(closed))) {
      set_aside(reason, partition, offset, message);
    }
  } catch (const BadEvent& error) {
    if (is_header(message)) {
      ++headers_;
      return;
    }
    if (bad_messages_++ == 0) {
      harvest_.first_bad_message =
          fmt::format("partition {}, offset {}: {}", partition.number, offset, error.what());
    }
    set_aside("bad", partition, offset, message);
  }
}

void TopicReader::set_aside(const char* reason, const Partition& partition, std::int64_t offset,
                            Bytes text) {
  if (options_.set_aside.empty()) return;
  harvest_.set_aside.push_back({reason, partition.number, offset, std::string(text)});
  set_aside_bytes_ += sizeof(SetAsideMessage) + text.size();
}

void TopicReader::describe_partitions() {
  std::vector<int> silent;
  for (const Partition& partition : partitions_) {
    const Bookmark& bookmark = partition.assignment.bookmark;
    const std::int64_t end_offset = options_.until_end ? partition.assignment.end_offset
                                                       : consumer_.latest_end(partition.number);
    harvest_.partitions.push_back(
        {partition.number, bookmark, std::max<std::int64_t>(end_offset - bookmark.next_offset, 0)});
    if (partition.is_to_read() && !partition.had_messages) silent.push_back(partition.number);
  }
  if (silent.empty() || harvest_.stop_requested) return;

  // Silence alone could also be a broker that is away.
  const auto ends = consumer_.ask_for_ends(silent);
  if (!ends) harvest_.trouble = consumer_.trouble();
  for (std::size_t i = 0; ends && i < silent.size(); ++i) {
    PartitionReport& report = harvest_.partitions[silent[i] / job_.comm().size()];
    report.is_quiet = (*ends)[i] <= report.bookmark.next_offset;
    const bool was_polled = partitions_[silent[i] / job_.comm().size()].was_polled;
    if (report.is_quiet || !was_polled || !harvest_.trouble.empty()) continue;
    harvest_.trouble = consumer_.obstacle(silent[i], report.bookmark.next_offset);
  }
}

bool TopicReader::is_full() {
  // Rank 0 holds all harvests at once, in a few copies.
  const std::uint64_t limit_bytes =
      std::min<std::uint64_t>(job_.working_bytes() / 4, 64 << 20) / job_.comm().size();
  return (intake_.tally().cells().size() * Tally::bytes_per_cell) + set_aside_bytes_ > limit_bytes;
}

void TopicReader::report() {
  job_.add_input({"input", options_.events.paths.front(), job_.comm().sum(messages_)});
  job_.count("messages", messages_);
  job_.count("headers", headers_);
  job_.count("bad_messages", bad_messages_);
  intake_.report(job_);
}

}  // namespace geoshard::traffic
