#include "movement/events/event_layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/require.hpp"
#include "core/text.hpp"
#include "io/read/columns/columns.hpp"
#include "io/read/columns/time_columns.hpp"
#include "movement/events/column_roles.hpp"
#include "movement/events/place_sample.hpp"

namespace geoshard {
namespace {

using Columns = std::vector<std::size_t>;

bool is_date_alone(const std::string& value) {
  return value.find(':') == std::string::npos &&
         std::ranges::any_of(std::array{"day-first", "month-first"}, [&](const char* format) {
           const auto time_us = TimeParser(format).parse(value);
           return time_us && *time_us % day_us == 0;
         });
}

class Finder {
 public:
  Finder(const TableSchema& schema, std::span<const std::string> named_columns,
         const ZoneGroups* zones)
      : schema_(schema), roles_(schema, named_columns), zones_(zones) {}

  EventLayout find() {
    EventLayout layout;
    if (!is_named("start_time") && roles_.best("start_stop")) {
      layout.direction = take("start_stop");
      layout.ends = {find_end(event_time(), "")};
    } else if (!roles_.best("start_time")) {
      throw Error(schema_.path + " holds neither events (start_stop) nor trips (start_time)",
                  "name its columns with --column ROLE=COLUMN; " + list_columns(schema_));
    } else if (!roles_.best("end_time") && !has_place("start_") && has_place("")) {
      layout.ends = {find_end(trip_time("start_"), "")};
    } else {
      for (const char* const prefix : {"start_", "end_"})
        layout.ends.push_back(find_end(trip_time(prefix), prefix));
    }
    if (roles_.best("passengers")) layout.passengers = take("passengers");
    layout.has_ids = layout.ends[0].location && !is_of_points(*layout.ends[0].location);
    layout.description = (layout.direction ? "events: " : "trips: ") + describe();
    return layout;
  }

 private:
  bool is_named(const std::string& role) const { return roles_.named().contains(role); }

  bool has_place(const std::string& prefix) const {
    return roles_.best(prefix + "location") || roles_.best(prefix + "lon");
  }

  std::size_t take(const std::string& role, std::optional<std::size_t> column = std::nullopt) {
    if (!column) column = roles_.best(role);
    if (!column) {
      throw Error(fmt::format("{}: found no column for {}", schema_.path, role),
                  fmt::format("name it with --column {}=COLUMN; {}", role, list_columns(schema_)));
    }
    taken_[role].push_back(schema_.columns[*column]);
    return *column;
  }

  /// Lists the columns that were taken, and refuses a named one that is not among them.
  std::string describe() const {
    for (const auto& [role, column] : roles_.named()) {
      require(taken_.contains(role),
              fmt::format("--column {} does not apply to {}", role, schema_.path));
    }
    std::string list;
    for (const auto& [role, columns] : taken_) {
      list += fmt::format("{}{}={}", list.empty() ? "" : ", ", role, fmt::join(columns, "+"));
    }
    return list;
  }

  void refuse_dates_alone(const std::string& role, std::size_t column) const {
    if (std::ranges::none_of(sample_values(schema_, column), is_date_alone)) return;
    throw Error(fmt::format("{}: {} holds dates, whose clock times may stand in another column",
                            schema_.path, excerpt(schema_.columns[column])),
                fmt::format("name the column of the whole time with --column {}=COLUMN; {}", role,
                            list_columns(schema_)));
  }

  /// It is found as a position's is, where its usual column does not hold all of it.
  Columns event_time() {
    if (is_named("time") || !schema_.has_header) return {take("time")};
    const std::optional<std::size_t> usual = roles_.best("time");
    Columns parts = find_time_columns(schema_, {});
    if (usual && parts.empty()) refuse_dates_alone("time", *usual);
    if (parts.empty() || (usual && parts.size() == 1)) return {take("time")};
    for (const std::size_t column : parts) take("time", column);
    return parts;
  }

  /// Whether a position's time would be made of both, if they were a table's only columns.
  bool are_date_and_clock(std::size_t date, std::size_t clock) const {
    TableSchema pair{.path = schema_.path, .columns = {"date", "time"}};
    for (const auto& row : schema_.sample) pair.sample.push_back({row[date], row[clock]});
    return find_time_columns(pair, {}).size() == 2;
  }

  Columns trip_time(const std::string& prefix) {
    const std::size_t time = take(prefix + "time");
    const std::optional<std::size_t> date = roles_.best(prefix + "date");
    if (date && *date != time && (is_named(prefix + "date") || are_date_and_clock(*date, time))) {
      return {take(prefix + "date"), time};
    }
    if (date == time && !is_named(prefix + "time")) refuse_dates_alone(prefix + "time", time);
    return {time};
  }

  /// Of several, such as a station's number and its name, the one that the zones know best.
  std::size_t best_known(const Columns& id_columns) const {
    const auto is_known = [this](const Event& event) {
      return zones_ != nullptr && zones_->lists(event);
    };
    return std::ranges::max(id_columns, {}, [&](std::size_t column) {
      return count_places(schema_, column, is_known);
    });
  }

  /// An end of which the sample shows nothing is like the start.
  bool is_of_points(std::size_t column) const {
    if (column == schema_.geometry_column || holds_points(schema_, column)) return true;
    return starts_at_points_ && sample_values(schema_, column).empty();
  }

  /// Nothing where the place is best taken from a longitude and a latitude, or cannot be found.
  std::optional<std::size_t> choose_location(const std::string& prefix) const {
    const std::string role = prefix + "location";
    if (is_named(prefix + "lon")) return std::nullopt;
    if (is_named(role)) return roles_.best(role);
    Columns ids;
    Columns points;
    for (const std::size_t column : roles_.candidates(role))
      (is_of_points(column) ? points : ids).push_back(column);
    const bool has_coordinates = roles_.best(prefix + "lon").has_value();
    const bool has_points = has_coordinates || !points.empty();

    const std::optional<std::size_t> zone_ids = roles_.zone_ids(role);
    if (zone_ids && (zones_ == nullptr || zones_->has_ids() || !has_points ||
                     std::ranges::count(points, *zone_ids) > 0)) {
      return zone_ids;
    }
    if (!ids.empty() && (zones_ != nullptr ? zones_->takes_any_ids() : !has_points))
      return best_known(ids);
    if (has_points) return has_coordinates ? std::nullopt : std::optional(points.front());
    if (ids.empty()) return std::nullopt;
    // A station's number must not pass for the LocationID of a polygon.
    throw Error(fmt::format("{}: {} holds ids, and there are no coordinates to find in --zones",
                            schema_.path, excerpt(schema_.columns[ids.front()])),
                "name the zones' column of those ids with --zone-id, or give a table of the "
                "stations as --zones");
  }

  EventLayout::End find_end(Columns time, const std::string& prefix) {
    EventLayout::End end{std::move(time), choose_location(prefix)};
    if (end.location || !roles_.best(prefix + "lon")) {
      end.location = take(prefix + "location", end.location);
      starts_at_points_ = is_of_points(*end.location);
    } else {
      end.lon = take(prefix + "lon");
      end.lat = take(prefix + "lat");
    }
    return end;
  }

  const TableSchema& schema_;
  ColumnRoles roles_;
  const ZoneGroups* zones_;
  bool starts_at_points_ = false;
  std::map<std::string, std::vector<std::string>> taken_;
};

}  // namespace

EventLayout find_event_layout(const TableSchema& schema, std::span<const std::string> named_columns,
                              const ZoneGroups* zones) {
  return Finder(schema, named_columns, zones).find();
}

}  // namespace geoshard
