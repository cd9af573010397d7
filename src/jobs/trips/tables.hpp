#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "engine/job.hpp"
#include "geoshard/trips.hpp"
#include "io/read/kept_columns.hpp"
#include "io/write/result_table.hpp"
#include "jobs/trips/flow_columns.hpp"
#include "jobs/trips/geography.hpp"
#include "jobs/trips/trip.hpp"

namespace geoshard::trips {

/// An output in one of its layouts. Making one is collective.
template <class Row>
class Table {
 public:
  virtual ~Table() = default;
  virtual void add(const Row& row) = 0;

  /// Collective. Writes the rows.
  virtual void finish() = 0;
};

/// A table in Esri's layout, whose rows the map gets in ours.
template <class Row>
std::unique_ptr<Table<Row>> with_map(std::unique_ptr<Table<Row>> file,
                                     std::unique_ptr<Table<Row>> map) {
  struct Both : Table<Row> {
    void add(const Row& row) override {
      for (const auto& table : tables) table->add(row);
    }
    void finish() override {
      for (const auto& table : tables) table->finish();
    }

    std::array<std::unique_ptr<Table<Row>>, 2> tables;
  };
  auto both = std::make_unique<Both>();
  both->tables = {std::move(file), std::move(map)};
  return both;
}

struct TripRow {
  const Trip& trip;
  double distance_m;
  Route cells;
};

/// The trips of one route that leave in one slice of the day.
struct Flow {
  Route route;
  std::int64_t slice_minute = 0;
  std::uint64_t trips = 0;

  // Only in the table of flows.
  FlowGroup group;
  const FlowTotal* total = nullptr;
};

/// An origin's greatest flow.
struct CommonDestination {
  Flow flow;
  std::uint64_t all_trips = 0;

  double percent() const { return 100 * static_cast<double>(flow.trips) / all_trips; }
};

/// Between the centres of the two places.
double route_distance_m(const Places& places, const Route& route);

/// HHMM.
std::string slice_label(std::int64_t minute);

// Our own layouts, in any table format. The geography and places must outlive them.

std::unique_ptr<Table<TripRow>> make_trip_table(Job& job, const TripsOptions& options,
                                                const CarriedColumns& carried,
                                                CarriedColumns::Selection kept,
                                                const Geography& geography,
                                                Audience audience = Audience::both);
std::unique_ptr<Table<CommonDestination>> make_common_table(Job& job, const TripsOptions& options,
                                                            const Places& places,
                                                            const std::string& crs,
                                                            Audience audience = Audience::both);
std::unique_ptr<Table<Flow>> make_flow_table(Job& job, const TripsOptions& options,
                                             const Places& places, const std::string& crs,
                                             FlowColumns& more);

}  // namespace geoshard::trips
