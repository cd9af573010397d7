#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/formats/table_file.hpp"
#include "movement/events/zone_groups.hpp"

namespace geoshard {

/// Where a file states its events, by the numbers of its columns.
struct EventLayout {
  /// The time and the place of an event, or of one end of a trip.
  struct End {
    std::vector<std::size_t> time;  ///< A date and a clock may stand apart.
    std::optional<std::size_t> location;
    std::size_t lon = 0;  ///< Unless it has a `location`.
    std::size_t lat = 0;
  };

  std::optional<std::size_t> direction;  ///< Trips have none.
  std::vector<End> ends;                 ///< One for events, and for trips that have only starts.
  std::optional<std::size_t> passengers;
  bool has_ids = false;     ///< In place of points.
  std::string description;  ///< For the summary.
};

/// `named_columns` are ROLE=COLUMN; the other roles go by their usual names. Of several ways in
/// which a file states a place, it takes the one that suits the `zones`, if there are any.
EventLayout find_event_layout(const TableSchema& schema, std::span<const std::string> named_columns,
                              const ZoneGroups* zones);

}  // namespace geoshard
