#include "movement/events/event_table.hpp"

#include <algorithm>
#include <array>

#include "io/read/columns/columns.hpp"

namespace geoshard {
namespace {

void apply(const Hemisphere& side, std::string_view letter, Event& event) {
  if (event.place != Event::Place::point) return;
  double& degrees = side.is_of_latitude ? event.point.y : event.point.x;
  const std::optional<double> signed_degrees = side.apply(degrees, letter);
  if (!signed_degrees) throw BadEvent(side.why_not(letter));
  degrees = *signed_degrees;
}

}  // namespace

EventTable::EventTable(const TableSchema& schema, const InputOptions& input,
                       std::span<const std::string> named_columns, const ZoneGroups* zones,
                       bool as_trips)
    : clock_(as_trips ? "" : input.timezone) {
  const EventLayout layout = find_event_layout(schema, named_columns, zones);
  description_ = layout.description;
  if (layout.direction) direction_ = request(*layout.direction);
  for (const EventLayout::End& end : layout.ends) add_end(schema, input, end);
  if (layout.passengers && !as_trips) passengers_ = request(*layout.passengers);
  holds_event_lines_ = !holds_trips() && ends_[0].location != absent &&
                       schema.columns.size() == 9 && ends_[0].reader.time_format() == "iso" &&
                       input.timezone.empty() && input.input_timezone.empty() &&
                       std::ranges::equal(columns_, std::array<std::size_t, 4>{1, 2, 3, 4}, {},
                                          &ColumnRequest::column);
}

std::size_t EventTable::request(std::size_t column, ColumnRequest::Wish wish) {
  columns_.push_back({column, wish});
  return columns_.size() - 1;
}

void EventTable::add_end(const TableSchema& schema, const InputOptions& input,
                         const EventLayout::End& stated) {
  End& end = ends_.emplace_back(
      End{.reader = {time_parser_for(schema, stated.time, input), clock_, schema.decimal_mark},
          .joiner = {schema, stated.time},
          .time = columns_.size(),
          .time_parts = stated.time.size()});
  for (const std::size_t column : stated.time)
    request(column, end.time_parts == 1 ? ColumnRequest::Wish::time : ColumnRequest::Wish::text);
  if (stated.location) {
    end.location = request(*stated.location);
    end.reader.set_systems(stated.location == schema.geometry_column ? schema.crs : "", input.crs);
    return;
  }
  end.lon = request(stated.lon);
  end.lat = request(stated.lat);
  const auto [east, north] = Hemisphere::find(schema, stated.lon, stated.lat);
  for (const Hemisphere& side : {east, north}) {
    if (side.changes_value())
      end.sides.emplace_back(side, side.column ? request(*side.column) : absent);
  }
}

std::size_t EventTable::read(const Rows& rows, Visitor visit) const {
  std::size_t headers = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    try {
      std::array<Event, 2> both;
      const std::span<Event> events(both.data(), ends_.size());
      read_row(rows, row, events);
      visit(row, events);
    } catch (const BadEvent& error) {
      if (is_header(rows.whole(row))) {
        ++headers;
      } else {
        rows.reject(row, error.what(), error.hint());
      }
    }
  }
  return headers;
}

void EventTable::read_row(const Rows& rows, std::size_t row, std::span<Event> events) const {
  const auto field = [&](std::size_t column) { return rows.column(column).text[row]; };
  for (std::size_t i = 0; i < events.size(); ++i) {
    const End& end = ends_[i];
    const FieldReader& reader = end.reader;
    Event& event = events[i];
    event.is_arrival = i == 1;
    if (direction_ != absent) reader.read_direction(field(direction_), event);
    if (const ColumnValues& times = rows.column(end.time); end.time_parts > 1) {
      const auto time = end.joiner.join([&](std::size_t part) { return field(end.time + part); });
      reader.read_time(time.value_or(""), event);
    } else if (times.times_us.empty()) {
      reader.read_time(times.text[row], event);
    } else {
      reader.set_time(times.times_us[row], event);
    }
    if (end.location != absent) {
      reader.read_location(field(end.location), event);
    } else {
      reader.read_point(field(end.lon), field(end.lat), event);
      for (const auto& [side, letters] : end.sides) {
        apply(side, letters == absent ? "" : field(letters), event);
      }
    }
    if (passengers_ != absent) {
      reader.read_passengers(field(passengers_), event);
    } else {
      event.passengers = 1;
    }
  }
}

}  // namespace geoshard
