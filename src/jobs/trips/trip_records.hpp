#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "geometry/globe/crs.hpp"
#include "jobs/trips/record_places.hpp"
#include "jobs/trips/results.hpp"
#include "movement/events/event_table.hpp"

namespace geoshard::trips {

/// A table of trips as an operator publishes it, with zone ids or coordinates.
class TripRecords {
 public:
  /// Collective.
  TripRecords(Job& job, const TripsOptions& options, Input& table);

  /// Null where trips are counted by the grid.
  const Places* places() const { return zones_ || has_ids_ ? &places_ : nullptr; }

  /// Collective.
  void read(const CarriedColumns& carried, Results& results);

 private:
  /// A trip that waits until all ranks know the ids, or its row's number.
  struct Waiting {
    std::uint64_t local_row = 0;
    Fix start;
    Fix end;
    Bytes text;
    std::optional<Route> route;
    std::array<std::string, 2> ids;

    /// GCC 12 crashes on finding them by itself.
    static auto fields(auto& self) {
      return std::tie(self.local_row, self.start, self.end, self.text, self.route, self.ids);
    }
  };

  const ZoneGroups* zones() const { return zones_ ? &*zones_ : nullptr; }
  void take(std::uint64_t local_row, std::array<Event, 2> ends, Bytes text, Results& results);
  void bring_to_degrees(Event& end) const;

  Job& job_;
  const TripsOptions& options_;
  Input& table_;
  std::optional<ZoneGroups> zones_;
  RecordPlaces places_;
  bool has_ids_;
  std::unique_ptr<Reprojection> to_wgs84_;
  TimeZone clock_;
  Buckets waiting_;
  std::uint64_t no_time_ = 0;
  std::uint64_t no_position_ = 0;
  std::uint64_t reversed_ = 0;
};

}  // namespace geoshard::trips
