// An event is late by the greatest time before it, which a rank knows only for its own share. But
// that only picks the event's cell, so cells are corrected once the lower ranks' times are known.

#include "jobs/traffic/from_files.hpp"

#include <fmt/format.h>

#include <memory>
#include <optional>

#include "engine/group_by_key.hpp"
#include "engine/records.hpp"
#include "jobs/traffic/file_totals.hpp"
#include "jobs/traffic/intake.hpp"
#include "jobs/traffic/outputs.hpp"
#include "movement/events/event_table.hpp"
#include "mpi/messages.hpp"

namespace geoshard::traffic {
namespace {

/// A group, and the first hour of some whole days. A span has the windows that end within it, and
/// so also gets copies of the cells shortly before it.
using Span = std::pair<std::int64_t, Hour>;
using CellsBySpan = GroupByKey<Span, Cell, Hour>;

/// At least twice a window, so that at most half of the cells are copied.
Hour span_hours(Hour window_hours) { return 24 * ((window_hours + 11) / 12); }

/// A row that is, or may turn out to be, set aside.
struct Candidate {
  std::uint64_t local_row;
  Hour hour;
  Hour closed;  // `never_late` for an event in the future.
  Bytes text;
};

/// One rank's part of the files, summed into cells.
class Share {
 public:
  Share(Job& job, const TrafficOptions& options, const ZoneGroups& zones)
      : job_(job),
        options_(options),
        zones_(zones),
        events_(job, options.events, "input",
                {.second_reading = is_store(options.totals), .any_ranks = !options.max_delay_h}),
        intake_(zones, options),
        cells_(job.pool(), 1),
        candidates_(job.pool(), 1) {
    if (is_store(options.totals)) stored_totals_.emplace(job, options, events_, zones.names());
    intake_.set_latest_event_us(broadcast(job.comm(), latest_event_us(options)));
  }

  /// Collective.
  void read() {
    job_.phase("read");
    const auto plan_for = [&](const TableSchema& schema) {
      const auto table =
          std::make_shared<EventTable>(schema, options_.events, options_.columns, &zones_);
      if (stored_totals_) {
        store_cells();
        stored_totals_->begin_file(schema.path);
      }
      job_.fact("columns", table->description());
      return FilePlan{table->columns(), [this, table](const Rows& rows) { take(*table, rows); }};
    };
    row_numbers_ = read_table(job_, events_, plan_for).rows;
    store_cells();
    if (intake_.report(job_) == 0) job_.warn("there are no events to count; check --events");
    if (const std::uint64_t trips = job_.comm().sum(trips_without_end_); trips > 0) {
      job_.warn(
          fmt::format("{} trips have no end and count as departures only; if their files do "
                      "state ends, name the columns with --column",
                      trips));
    }

    const std::vector<Watermark> all = all_gather(job_.comm(), watermark_);
    for (int rank = 0; rank < job_.comm().rank() && options_.max_delay_h; ++rank) {
      closed_before_ = std::max(closed_before_, all[rank].closed(*options_.max_delay_h));
    }
  }

  /// Collective. Each rank receives all cells of some spans.
  void shuffle_cells(CellsBySpan& spans) {
    const Hour hours = span_hours(options_.anomaly_duration_h);
    cells_.drain(0, [&](Bytes chunk) {
      for (Cell cell : records_in<Cell>(chunk)) {
        if (cell.closed != never_late) cell.closed = std::max(cell.closed, closed_before_);
        const Hour start = floor_divide(cell.hour, hours) * hours;
        spans.add({cell.group, start}, cell, cell.hour);
        if (cell.hour + options_.anomaly_duration_h > start + hours) {
          spans.add({cell.group, start + hours}, cell, cell.hour);
        }
      }
    });
    spans.shuffle(job_.comm());
  }

  /// Collective.
  void store_totals() {
    if (stored_totals_) stored_totals_->finish(closed_before_);
  }

  void set_aside(Outputs& outputs) {
    drain_records<Candidate>(candidates_, 0, [&](const Candidate& candidate) {
      const auto& [row, hour, closed, text] = candidate;
      const char* const reason =
          closed == never_late
              ? "future"
              : lateness(hour, Frontier().at_least(std::max(closed, closed_before_)));
      if (reason != nullptr) outputs.set_aside(reason, 0, row_numbers_.of(row), text);
    });
  }

 private:
  void take(const EventTable& table, const Rows& rows) {
    const bool is_ordered = !table.holds_trips() && options_.max_delay_h;
    const bool sets_aside = !options_.set_aside.empty();
    const std::size_t headers =
        table.read(rows, [&](std::size_t row, std::span<const Event> events) {
          std::array<std::int64_t, 2> groups{};
          for (std::size_t i = 0; i < events.size(); ++i) groups[i] = intake_.group_of(events[i]);
          for (std::size_t i = 0; i < events.size(); ++i) {
            const Hour closed = is_ordered ? watermark_.closed(*options_.max_delay_h) : never_late;
            const Intake::Outcome outcome =
                intake_.take(events[i], groups[i], [closed] { return closed; });
            if (outcome == Intake::Outcome::summed && stored_totals_)
              stored_totals_->note(events[i]);
            if (outcome == Intake::Outcome::summed && is_ordered) {
              watermark_.largest_us = std::max(watermark_.largest_us, events[i].time_us);
              if (sets_aside) keep_candidate(table, rows, row, events[i], closed);
            } else if (outcome == Intake::Outcome::in_future && sets_aside) {
              keep_candidate(table, rows, row, events[i], never_late);
            }
          }
        });
    if (table.lacks_ends()) trips_without_end_ += rows.size() - headers;
    if (headers > 0) job_.count("headers", headers);
    if (intake_.tally().cells().size() * Tally::bytes_per_cell > job_.working_bytes() / 2) {
      store_cells();
    }
  }

  void keep_candidate(const EventTable& table, const Rows& rows, std::size_t row,
                      const Event& event, Hour closed) {
    const Hour hour = hour_of(event.time_us);
    if (job_.comm().is_root() && closed != never_late && closed <= hour) return;
    std::string line;
    Bytes text = table.holds_trips() ? Bytes() : rows.whole(row);
    if (text.empty()) text = line = event_line(0, event, !options_.events.timezone.empty());
    push_record(candidates_, 0, Candidate{rows.local_number(row), hour, closed, text});
  }

  void store_cells() {
    for (const Cell& cell : intake_.tally().cells()) cells_.push(0, cell);
    if (stored_totals_) stored_totals_->add(intake_.tally().cells());
    intake_.tally().clear();
  }

  Job& job_;
  const TrafficOptions& options_;
  const ZoneGroups& zones_;
  Input events_;
  Intake intake_;
  Watermark watermark_;
  Hour closed_before_ = before_all_hours;  // By the shares of the lower ranks.
  RowNumbers row_numbers_;
  std::uint64_t trips_without_end_ = 0;
  std::optional<FileTotals> stored_totals_;
  Buckets cells_;
  Buckets candidates_;
};

/// In order of time, the ledger never holds more than a day and a window.
void sweep(CellsBySpan& spans, Hour window_hours, Outputs& outputs) {
  Ledger ledger(window_hours);
  const auto close_until = [&](Hour hour, const Span& span) {
    ledger.close({hour, hour});
    if (hour > span.second) return outputs.write_closed(ledger);
    const auto of_earlier_span = [](const Result& /*result*/) {};
    ledger.take_closed_days(of_earlier_span);
    ledger.take_closed_windows(of_earlier_span);
  };
  const auto enter = [&](const Span& span) {
    if (ledger.frontier().windows < span.second) close_until(span.second, span);
  };
  spans.drain(
      [&](const Span& span, const Cell& cell) {
        if (cell.hour >= span.second) enter(span);
        close_until(cell.hour, span);
        cell.hour < span.second ? void(ledger.add(cell)) : outputs.book(cell, ledger);
      },
      [&](const Span& span) {
        enter(span);
        close_until(span.second + span_hours(window_hours), span);
        ledger = Ledger(window_hours);
      });
}

}  // namespace

void run_from_files(Job& job, const TrafficOptions& options, const ZoneGroups& zones) {
  Outputs outputs(job, options, zones.names(), std::nullopt);

  Share share(job, options, zones);
  share.read();

  job.phase("shuffle");
  CellsBySpan spans(job.pool());
  share.shuffle_cells(spans);

  job.phase("windows");
  sweep(spans, options.anomaly_duration_h, outputs);
  share.set_aside(outputs);

  share.store_totals();

  job.phase("write");
  outputs.finish();
}

}  // namespace geoshard::traffic
