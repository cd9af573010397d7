#include "jobs/traffic/replay.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "core/require.hpp"
#include "core/sort_key.hpp"
#include "engine/sorter.hpp"
#include "io/write/table_job.hpp"
#include "jobs/traffic/settings.hpp"
#include "movement/events/event_table.hpp"
#include "stores/kafka/kafka.hpp"

namespace geoshard::traffic {
namespace {

/// Java's String.hashCode of ASCII text, in decimal.
std::string key_of(std::string_view line) {
  std::uint32_t hash = 0;
  for (const char byte : line) hash = (hash * 31) + static_cast<unsigned char>(byte);
  return std::to_string(static_cast<std::int32_t>(hash));
}

/// Eight commas, and none of them between quotes.
bool is_event_line(std::string_view row) {
  return std::ranges::count(row, ',') == 8 && row.find('"') == std::string_view::npos;
}

class Replay {
 public:
  Replay(Job& job, const ReplayOptions& options)
      : job_(job),
        options_(options),
        producer_(kafka::open_producer(
            kafka::parse_address(options.topic),
            kafka::read_settings(options.servers.kafka_config, options.servers.kafka_options),
            retry_policy(job, options.servers, false))),
        trip_events_(job.pool()) {}

  void run() {
    bool is_first_file = true;
    const auto plan_for = [&](const TableSchema& schema) {
      if (!std::exchange(is_first_file, false)) {
        end_file();
        std::this_thread::sleep_for(std::chrono::duration<double>(options_.pause_s));
      }
      const auto table =
          std::make_shared<EventTable>(schema, options_.events, options_.columns, nullptr);
      return FilePlan{table->columns(), [this, table](const Rows& rows) { take(*table, rows); }};
    };
    Input events(job_, options_.events);
    read_table(job_, events, plan_for);
    end_file();
    job_.add_output({"events", options_.topic, messages_});
  }

 private:
  void take(const EventTable& table, const Rows& rows) {
    const bool is_local = !options_.events.timezone.empty();
    table.read(rows, [&](std::size_t row, std::span<const Event> events) {
      const std::uint64_t number = rows.local_number(row);
      if (table.holds_trips()) {
        // A trip that is rejected for its end must not leave its start behind.
        std::array<std::string, 2> lines;
        for (std::size_t i = 0; i < events.size(); ++i)
          lines[i] = event_line(number, events[i], is_local);
        for (std::size_t i = 0; i < events.size(); ++i)
          trip_events_.add(key_.clear().integer(events[i].time_us).natural(number), lines[i]);
      } else if (table.holds_event_lines() && is_event_line(rows.whole(row))) {
        send(rows.whole(row));
      } else {
        send(event_line(number, events.front(), is_local));
      }
    });
  }

  void send(std::string_view line) {
    producer_->send(key_of(line), line);
    ++messages_;
  }

  void end_file() {
    trip_events_.drain([&](Bytes /*key*/, Bytes line) { send(line); });
    producer_->flush();
  }

  Job& job_;
  const ReplayOptions& options_;
  std::unique_ptr<kafka::Producer> producer_;
  Sorter trip_events_;
  SortKey key_;
  std::uint64_t messages_ = 0;
};

}  // namespace

void check_options(const ReplayOptions& options) {
  require(kafka::is_address(options.topic), "--to takes kafka://HOST/TOPIC");
  kafka::parse_address(options.topic);
}

Summary replay(MPI_Comm communicator, const ReplayOptions& options) {
  return run_table_job(communicator, options.run, [&](Job& job) {
    require(job.comm().size() == 1,
            "traffic produce runs on one rank, so that events keep their order");
    job.phase("send");
    Replay(job, options).run();
  });
}

}  // namespace geoshard::traffic
