#include "jobs/traffic/outputs.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "core/sort_key.hpp"
#include "jobs/traffic/result_rows.hpp"
#include "jobs/traffic/settings.hpp"
#include "mpi/messages.hpp"

namespace geoshard::traffic {
namespace {

constexpr std::size_t results_per_batch = 4096;

TableLayout layout_of(std::string role, std::span<const std::string_view> names,
                      std::initializer_list<Column::Type> first_types) {
  TableLayout layout{.role = std::move(role)};
  for (const std::string_view name : names) {
    const std::size_t i = layout.columns.size();
    layout.columns.push_back({std::string(name), i < first_types.size() ? first_types.begin()[i]
                                                                        : Column::Type::integer});
  }
  return layout;
}

SortKey key_of(std::int64_t first, std::int64_t second) {
  SortKey key;
  key.integer(first).integer(second);
  return key;
}

}  // namespace

const char* lateness(Hour hour, const Frontier& closed) {
  if (closed.misses_day(hour)) return "late_for_totals";
  return closed.misses_a_window(hour) ? "late" : nullptr;
}

Outputs::Outputs(Job& job, const TrafficOptions& options,
                 const std::vector<std::string>& group_names,
                 const std::optional<FileLengths>& kept)
    : job_(job),
      options_(options),
      names_(group_names),
      is_stream_(reads_kafka(options)),
      totals_(job.pool()),
      anomalies_(job.pool()) {
  open_stores();

  const auto open = [&](std::optional<RowFile>& file, const std::string& path,
                        std::uint64_t FileLengths::* length, const TableLayout& layout) {
    if (path.empty() || is_store(path)) return;
    file.emplace(job, path, layout, kept ? std::optional((*kept).*length) : std::nullopt);
  };
  using enum Column::Type;
  constexpr std::array<std::string_view, 4> set_aside_columns{"reason", "partition", "offset",
                                                              "row"};
  const TableLayout totals = layout_of("totals", total_columns, {label, text});
  const TableLayout anomalies = layout_of("anomalies", anomaly_columns, {text, label, label});
  if (is_sampled(job) && !options.totals.empty()) totals_.sample.emplace(job, totals);
  if (is_sampled(job) && !options.anomalies.empty()) anomalies_.sample.emplace(job, anomalies);
  open(totals_.file, options.totals, &FileLengths::totals, totals);
  open(anomalies_.file, options.anomalies, &FileLengths::anomalies, anomalies);
  open(set_aside_, options.set_aside, &FileLengths::set_aside,
       layout_of("set_aside", set_aside_columns, {label, integer, integer, text}));
}

void Outputs::open_stores() {
  if (is_stream_ && is_store(options_.totals)) totals_.store_summary = {"totals", options_.totals};
  if (is_store(options_.anomalies)) anomalies_.store_summary = {"anomalies", options_.anomalies};
  if (!job_.comm().is_root()) return;

  const RetryPolicy retry = retry_policy(job_, options_.servers, is_endless(options_));
  if (anomalies_.store_summary) {
    anomalies_.store = open_anomaly_store(options_.anomalies, options_.servers, retry, names_,
                                          options_.anomaly_duration_h);
  }
}

void Outputs::book(const Cell& cell, Ledger& ledger) {
  const Frontier closed = ledger.add(cell);
  events_ += cell.counts.events();
  if (closed.misses_a_window(cell.hour)) late_events_ += cell.counts.events();
  if (closed.misses_day(cell.hour)) late_for_totals_ += cell.counts.events();
  // An endless run has no summary to wait for.
  if (is_stream_ && closed.misses_day(cell.hour) && !std::exchange(has_warned_of_lateness_, true)) {
    job_.warn(fmt::format(
        "events of {} come too late for their day's totals, as those before {} are closed; if no "
        "sender's clock is ahead, raise --max-delay",
        date_text(cell.hour), date_text(closed.days)));
  }
}

void Outputs::write_closed(Ledger& ledger) {
  ledger.take_closed_days([&](const Result& day) { write_total(day); });
  ledger.take_closed_windows([&](const Result& window) { judge(window); });
}

void Outputs::add_row(Target& target, const Result& result, std::initializer_list<Value> row) {
  const SortKey key = key_of(result.start, result.group);
  if (target.file) target.file->add(key, row);
  if (target.sample) target.sample->add(key, {row.begin(), row.size()});
}

void Outputs::add_total_row(const Result& day) {
  const auto& [start, group, counts] = day;
  add_row(totals_, day,
          {date_text(start), names_[group], counts.arrivals, counts.departures,
           counts.arriving_passengers, counts.departing_passengers});
}

void Outputs::write_total(const Result& day) {
  add_total_row(day);
  send_to_store(totals_, day);
  running_totals_.erase({day.start, day.group});
}

void Outputs::write_running_total(const Result& day) {
  send_to_store(totals_, day);
  if (totals_.sample && totals_.store_summary) running_totals_[{day.start, day.group}] = day;
}

void Outputs::judge(const Result& window) {
  const auto& [start, group, counts] = window;
  std::int64_t flow = counts.net_outflow();
  if (options_.direction != "outflow") flow = options_.direction == "both" ? std::abs(flow) : -flow;
  greatest_flow_.add(flow);
  if (flow <= options_.anomaly_size) return;
  add_row(anomalies_, window,
          {names_[group], hour_text(start), hour_text(start + options_.anomaly_duration_h),
           counts.arriving_passengers, counts.departing_passengers, counts.net_outflow()});
  send_to_store(anomalies_, window);
}

void Outputs::set_aside(std::string_view reason, std::int64_t partition, std::int64_t offset,
                        Bytes text) {
  if (set_aside_) set_aside_->add(key_of(partition, offset), {reason, partition, offset, text});
}

void Outputs::send_to_store(Target& target, const Result& result) {
  if (!target.store_summary) return;
  if (is_stream_) {
    add_to_batch(target, result);
  } else {
    target.for_rank_0.add(key_of(result.start, result.group), bytes_of(result));
  }
}

void Outputs::add_to_batch(Target& target, const Result& result) {
  target.waiting.push_back(result);
  if (target.waiting.size() == results_per_batch) deliver(target);
}

void Outputs::deliver(Target& target) {
  if (target.waiting.empty()) return;
  target.store->write(target.waiting);
  target.store_summary->rows += target.waiting.size();
  target.waiting.clear();
}

void Outputs::flush() {
  deliver(totals_);
  deliver(anomalies_);
}

FileLengths Outputs::sync() {
  const auto length_of = [](std::optional<RowFile>& file) { return file ? file->sync() : 0; };
  return {length_of(totals_.file), length_of(anomalies_.file), length_of(set_aside_)};
}

void Outputs::finish() {
  // They go to a store, so there is no file that would take them.
  for (const auto& [key, day] : running_totals_) add_total_row(day);
  finish(totals_);
  finish(anomalies_);
  if (set_aside_) set_aside_->finish();
  job_.count("late_events", late_events_);
  job_.count("late_for_totals", late_for_totals_);
  warn();
}

void Outputs::finish(Target& target) {
  if (target.sample) target.sample->finish();
  if (target.file) target.file->finish();
  if (!target.store_summary) return;
  gather_sorted(job_, target.for_rank_0,
                [&](Bytes result) { add_to_batch(target, load<Result>(result.data())); });
  deliver(target);
  job_.add_output(*target.store_summary);
}

void Outputs::warn() {
  const Comm& comm = job_.comm();
  const std::uint64_t events = comm.sum(events_);
  const std::uint64_t late = comm.sum(late_for_totals_);
  if (late > 0) {
    job_.warn(
        fmt::format("{} of {} events came too late for their day's totals; raise --max-delay{}",
                    late, events, is_stream_ ? "" : ", or leave it out"));
  }
  const std::int64_t greatest = merge_over_ranks(comm, greatest_flow_).value;
  if (!options_.anomalies.empty() && greatest != INT64_MIN && greatest <= options_.anomaly_size) {
    job_.warn(fmt::format("no window exceeds --anomaly-size {}; the greatest difference is {}",
                          options_.anomaly_size, greatest));
  }
}

}  // namespace geoshard::traffic
