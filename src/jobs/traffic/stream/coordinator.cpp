#include "jobs/traffic/stream/coordinator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <thread>
#include <utility>

#include "core/hash.hpp"
#include "core/system/clock.hpp"
#include "jobs/traffic/settings.hpp"

namespace geoshard::traffic {
namespace {

constexpr double default_idle_timeout_s = 60;
constexpr double look_at_topic_every_s = 5;

/// What the saved sums and file lengths depend on. The threshold and the direction are free to
/// change, as are the servers' addresses.
std::vector<Checkpoint::Setting> binding_settings(const TrafficOptions& options,
                                                  const ZoneGroups& zones,
                                                  const kafka::Consumer& consumer) {
  const auto file = [](const std::string& target) {
    return is_store(target) ? "a store" : target.substr(target.rfind('/') + 1);
  };
  return {
      {"the topic", kafka::parse_address(options.events.paths.front()).topic},
      {"the Kafka cluster", consumer.cluster_id()},
      {"--zones and --zone-column of fingerprint", fmt::format("{:016x}", zones.fingerprint())},
      {"--anomaly-duration", fmt::format("{}h", options.anomaly_duration_h)},
      {"--max-delay", fmt::format("{}h", stream_delay_h(options))},
      {"--legacy-directions", options.legacy_directions ? "on" : "off"},
      {"--timezone", options.events.timezone},
      {"--totals", file(options.totals)},
      {"--anomalies", file(options.anomalies)},
      {"--set-aside", file(options.set_aside)},
      {"--format", options.run.format},
      {"--input-timezone", options.events.input_timezone, 2},
  };
}

/// Differs if the same message could count otherwise.
std::uint64_t digest_of_settings(const TrafficOptions& options, const ZoneGroups& zones) {
  const InputOptions& events = options.events;
  return hash_bytes(fmt::format("{} {} {}|{}|{}|{}|{}", zones.fingerprint(),
                                stream_delay_h(options), options.legacy_directions, events.timezone,
                                events.input_timezone, events.time_format, options.not_after));
}

/// The growing files with their lengths, as a checkpoint lists them.
std::array<std::pair<std::string, std::uint64_t>, 3> growing_files(const TrafficOptions& options,
                                                                   const FileLengths& lengths) {
  return {{{options.totals, lengths.totals},
           {options.anomalies, lengths.anomalies},
           {options.set_aside, lengths.set_aside}}};
}

std::string topic_id_of(kafka::Consumer& consumer) {
  // A new topic takes a moment to be known everywhere.
  for (int tries = 0; tries < 10; ++tries) {
    if (const auto id = consumer.ask_for_topic_id()) return *id;
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  }
  throw Error(consumer.trouble(),
              "check that every broker can be reached at its advertised address");
}

}  // namespace

Coordinator::Coordinator(Job& job, const TrafficOptions& options, const ZoneGroups& zones,
                         kafka::Consumer& consumer)
    : job_(job),
      options_(options),
      consumer_(consumer),
      max_delay_h_(stream_delay_h(options)),
      outage_(retry_policy(job, options.servers, is_endless(options))),
      ledger_(options.anomaly_duration_h),
      round_start_s_(wall_clock_s()),
      latest_look_s_(round_start_s_) {
  if (!options.checkpoint.empty()) {
    checkpoint_.emplace(options.checkpoint, binding_settings(options, zones, consumer));
    if (const auto saved = checkpoint_->load()) restore(*saved);
  }
  check_topic_id(topic_id_of(consumer));
  assign_partitions();

  reading_.name = fmt::format("kafka:{}:{}", consumer.cluster_id(),
                              kafka::parse_address(options.events.paths.front()).topic);
  if (resumed_version_ >= 2) return;
  // Partitions that begin at 0 add nothing, so a new one does not make this another reading.
  reading_.digest = digest_of_settings(options, zones) + hash_bytes(topic_id_);
  for (std::size_t i = 0; i < plan_.partitions.size(); ++i) {
    reading_.digest +=
        mix(i + 1) * static_cast<std::uint64_t>(plan_.partitions[i].bookmark.next_offset);
  }
}

void Coordinator::connect_totals(Outputs& outputs, const ZoneGroups& zones) {
  if (!is_store(options_.totals)) return;
  auto totals = std::make_unique<StreamTotals>(job_, options_, zones.names(), reading_, events_);
  if (resumed_version_ == 1) {
    // The run that saved it wrote its days without a record of whose they are.
    std::vector<Result> days;
    ledger_.visit_open_days([&](const Result& day) { days.push_back(day); });
    totals->take_over(days);
  } else if (resumed_version_ > 1 && !totals->was_known()) {
    job_.warn("this database is new to the checkpoint, and gets none of the days that have closed");
  }
  outputs.send_totals_to(std::move(totals));
}

void Coordinator::check_topic_id(const std::string& id) {
  if (id.empty()) return;
  if (!topic_id_.empty() && id != topic_id_) {
    throw Error(fmt::format("{}: the topic was deleted and made again, so its offsets now mean "
                            "other messages",
                            options_.events.paths.front()),
                "start over, with an empty --checkpoint folder if there is one");
  }
  topic_id_ = id;
}

void Coordinator::restore(const Checkpoint::Saved& saved) {
  resumed_version_ = saved.version;
  ByteReader in(saved.state);
  if (saved.version >= 2) {
    topic_id_ = in.sized();
    reading_.digest = in.get<std::uint64_t>();
    events_ = stores::RowSample::decode(in.sized());
  }
  file_lengths_ = in.get<FileLengths>();
  for (const auto& [path, length] : growing_files(options_, file_lengths_)) {
    if (saved.version < 2) break;
    const Bytes end_then = in.sized();
    if (const auto end_now = end_of_file(path, length); end_now && *end_now != end_then) {
      throw Error(path + " is not the file that the checkpoint remembers",
                  "put that file back, or start over with an empty --checkpoint folder");
    }
  }
  ledger_.restore(in);
  while (!in.done()) {
    plan_.partitions.push_back(
        {saved.version >= 2
             ? in.get<Bookmark>()
             : Bookmark{in.get<std::int64_t>(), PartitionClock(in.get<Watermark>())}});
  }
  plan_.frontier = ledger_.frontier();
  job_.fact("resumed_from", options_.checkpoint);
}

void Coordinator::save(Outputs& outputs) {
  if (!checkpoint_) return;
  std::string state;
  put_sized(state, topic_id_);
  put(state, reading_.digest);
  put_sized(state, events_.encode());
  const FileLengths lengths = outputs.sync();
  put(state, lengths);
  for (const auto& [path, length] : growing_files(options_, lengths)) {
    put_sized(state, end_of_file(path, length).value_or(""));
  }
  ledger_.save(state);
  for (const Assignment& partition : plan_.partitions) put(state, partition.bookmark);
  checkpoint_->save(state);
}

void Coordinator::assign_partitions() {
  const std::vector<kafka::Consumer::Range> ranges = consumer_.ranges();
  for (std::size_t i = 0; i < std::max(ranges.size(), plan_.partitions.size()); ++i) {
    if (i == plan_.partitions.size()) plan_.partitions.push_back({{ranges[i].first}});
    if (i == ranges.size() || plan_.partitions[i].bookmark.next_offset > ranges[i].end) {
      throw Error(
          fmt::format("the checkpoint has read more of partition {} than the topic holds", i),
          "if the topic was replaced, start over with an empty --checkpoint folder");
    }
    if (options_.until_end) plan_.partitions[i].end_offset = ranges[i].end;
  }
  activity_.resize(plan_.partitions.size());
}

void Coordinator::look_at_topic() {
  if (wall_clock_s() - latest_look_s_ < look_at_topic_every_s) return;
  check_topic_id(consumer_.ask_for_topic_id().value_or(""));
  if (!options_.until_end) consumer_.look_for_new_partitions();
  latest_look_s_ = wall_clock_s();
  plan_.partitions.resize(consumer_.partition_count());
  activity_.resize(plan_.partitions.size());
}

void Coordinator::settle(std::span<const Harvest> harvests, Outputs& outputs) {
  const double round_s = wall_clock_s() - round_start_s_;
  const std::uint64_t messages_before = messages_;
  std::string trouble;
  for (const Harvest& harvest : harvests) {
    take_in(harvest, round_s, outputs);
    if (!harvest.trouble.empty()) trouble = harvest.trouble;
  }
  if (trouble.empty() && !plan_.is_over) look_at_topic();
  close_windows();
  save(outputs);
  write_results(outputs);
  if (plan_.is_over) {
    save(outputs);
    // After the checkpoint, so that a resumed run cuts these rows from a file again.
    ledger_.visit_open_days([&](const Result& day) { outputs.write_total(day); });
    outputs.flush();
    return;
  }
  trouble.empty() ? outage_.end() : outage_.note(trouble);
  hold_partitions_ahead();
  show_progress(messages_ - messages_before, round_s);
  round_start_s_ = wall_clock_s();
}

void Coordinator::take_in(const Harvest& harvest, double round_s, Outputs& outputs) {
  plan_.is_over |= harvest.stop_requested;
  messages_ += harvest.messages;
  events_.merge(harvest.events);
  for (const PartitionReport& report : harvest.partitions) {
    plan_.partitions[report.partition].bookmark = report.bookmark;
    Activity& activity = activity_[report.partition];
    activity = {report.is_quiet ? activity.quiet_s + round_s : 0, report.lag};
  }
  for (const Cell& cell : harvest.cells) outputs.book(cell, ledger_);
  for (const SetAsideMessage& message : harvest.set_aside) {
    outputs.set_aside(message.reason, message.partition, message.offset, message.text);
  }
  if (!harvest.first_bad_message.empty() && !std::exchange(warned_of_bad_message_, true)) {
    job_.warn(fmt::format("{}; bad messages are left out, and {}", harvest.first_bad_message,
                          options_.set_aside.empty() ? "--set-aside FILE would save them"
                                                     : "saved in " + options_.set_aside));
  }
}

bool Coordinator::is_waited_for(std::size_t partition) const {
  const double timeout_s = options_.idle_timeout_s.value_or(default_idle_timeout_s);
  const bool is_idle = timeout_s > 0 && activity_[partition].quiet_s >= timeout_s;
  return !is_idle && !plan_.partitions[partition].is_finished();
}

Watermark Coordinator::fastest() const {
  Watermark found;
  for (const Assignment& partition : plan_.partitions) {
    found.largest_us = std::max(found.largest_us, partition.bookmark.clock.watermark().largest_us);
  }
  return found;
}

Watermark Coordinator::slowest() const {
  Watermark found = fastest();
  for (std::size_t i = 0; i < plan_.partitions.size(); ++i) {
    if (!is_waited_for(i)) continue;
    found.largest_us =
        std::min(found.largest_us, plan_.partitions[i].bookmark.clock.watermark().largest_us);
  }
  return found;
}

void Coordinator::close_windows() {
  Frontier frontier = Frontier().at_least(slowest().closed(max_delay_h_));
  if (std::ranges::all_of(plan_.partitions, &Assignment::is_finished)) {
    plan_.is_over = true;
    frontier.windows = ledger_.last_window_end();
  }
  ledger_.close(frontier);
  plan_.frontier = ledger_.frontier();
}

void Coordinator::write_results(Outputs& outputs) {
  outputs.write_closed(ledger_);
  const auto write = [&](const Result& day) { outputs.write_running_total(day); };
  if (options_.early_results == "hourly") {
    if (slowest().started()) {
      ledger_.fire_days(slowest().time_us(max_delay_h_), hour_us, write);
    }
  } else {
    ledger_.fire_days(fastest().largest_us, 10 * second_us, write);
    // When the events pause, so does their clock, and the last of them would never show.
    if (std::ranges::all_of(activity_, [](const Activity& one) { return one.quiet_s >= 10; })) {
      ledger_.fire_changed_days(write);
    }
  }
  outputs.flush();
}

void Coordinator::hold_partitions_ahead() {
  const bool is_crowded = ledger_.bytes() > job_.working_bytes() / 4;
  const std::int64_t limit_us = slowest().largest_us + day_us;
  for (Assignment& partition : plan_.partitions) {
    partition.is_held = is_crowded && partition.bookmark.clock.watermark().largest_us > limit_us;
  }
}

void Coordinator::show_progress(std::uint64_t messages, double round_s) {
  std::uint64_t lag = 0;
  for (const Activity& activity : activity_) lag += activity.lag;
  const Watermark watermark = slowest();
  job_.progress(messages_, options_.until_end ? messages_ + lag : 0,
                fmt::format("{:.0f} messages/s, lag {}, watermark {}", messages / round_s, lag,
                            watermark.started() ? format_time(watermark.time_us(max_delay_h_))
                                                : "not yet set"));
}

}  // namespace geoshard::traffic
