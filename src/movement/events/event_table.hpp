#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/function_ref.hpp"
#include "io/read/columns/hemisphere.hpp"
#include "io/read/columns/time_columns.hpp"
#include "io/read/read_table.hpp"
#include "movement/events/event.hpp"
#include "movement/events/event_layout.hpp"

namespace geoshard {

/// How one file holds events: one in each row, or the two ends of a trip.
class EventTable {
 public:
  /// See `find_event_layout`. The events get the clock times of `--timezone`, or with `as_trips`
  /// their instants and no passengers.
  EventTable(const TableSchema& schema, const InputOptions& input,
             std::span<const std::string> named_columns, const ZoneGroups* zones,
             bool as_trips = false);

  const std::vector<ColumnRequest>& columns() const { return columns_; }

  /// Trip records come in no order of time, so none of their events is late.
  bool holds_trips() const { return direction_ == absent; }

  /// Some operators publish only where and when trips start.
  bool lacks_ends() const { return holds_trips() && ends_.size() == 1; }

  /// Whether its rows can go to Kafka as they are.
  bool holds_event_lines() const { return holds_event_lines_; }

  /// For the summary.
  const std::string& description() const { return description_; }

  using Visitor = FunctionRef<void(std::size_t row, std::span<const Event> events)>;

  /// Visits each good row and rejects the bad ones, also those for which `visit` throws a BadEvent.
  /// Returns the number of header rows that it passed over.
  std::size_t read(const Rows& rows, Visitor visit) const;

 private:
  static constexpr std::size_t absent = SIZE_MAX;

  /// The numbers are places within `columns_`.
  struct End {
    FieldReader reader;  // Its own, as it remembers its latest date.
    mutable TimeJoiner joiner;
    std::size_t time = absent;
    std::size_t time_parts = 1;  // A date and a clock may stand apart; they are requested in a row.
    std::size_t location = absent;
    std::size_t lon = absent;
    std::size_t lat = absent;
    std::vector<std::pair<Hemisphere, std::size_t>>
        sides;  // That change a sign, with their letters.
  };

  std::size_t request(std::size_t column, ColumnRequest::Wish wish = ColumnRequest::Wish::text);
  void add_end(const TableSchema& schema, const InputOptions& input,
               const EventLayout::End& stated);
  void read_row(const Rows& rows, std::size_t row, std::span<Event> events) const;

  TimeZone clock_;
  std::vector<ColumnRequest> columns_;
  std::vector<End> ends_;
  std::size_t direction_ = absent;
  std::size_t passengers_ = absent;
  bool holds_event_lines_ = false;
  std::string description_;
};

}  // namespace geoshard
