#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/numbers/exact_sum.hpp"
#include "core/time/calendar.hpp"
#include "geoshard/trips.hpp"
#include "io/read/group_columns.hpp"
#include "jobs/trips/trip.hpp"
#include "movement/carried_columns.hpp"

namespace geoshard::trips {

/// Of the trips of a flow. See aggregates.hpp.
struct FlowTotal {
  struct Sum {
    std::uint64_t values = 0;
    ExactSum sum;
  };

  std::uint64_t trips = 0;
  std::vector<Sum> sums;

  void merge(const FlowTotal& other);
  std::size_t heap_bytes() const;
};

/// What splits a flow.
struct FlowGroup {
  Bytes by;
  Calendar::Period period = 0;
};

/// The columns that `--by`, `--period`, `--sum` and `--mean` add to the flows.
class FlowColumns {
 public:
  /// Has the input's columns carried.
  FlowColumns(const TripsOptions& options, const Input& input, CarriedColumns& carried);

  void add_to(std::vector<Column>& columns) const;

  /// It lasts until the next call.
  FlowGroup group_of(const Trip& trip);

  /// The distance is NaN where the trip's ends have no coordinates.
  void add(FlowTotal& total, const Trip& trip, double distance_m) const;

  /// They last until the next call.
  void append_values(std::vector<Value>& row, const FlowGroup& group, const FlowTotal& total);

 private:
  struct Figure {
    enum class Source : std::uint8_t { column, duration, distance };

    std::string name;
    bool is_mean = false;
    Source source = Source::column;
    CarriedColumns::Selection column;
  };

  double number_of(const Figure& figure, const Trip& trip) const;

  const CarriedColumns& carried_;
  GroupColumns groups_;
  CarriedColumns::Selection by_;
  std::optional<Calendar> calendar_;
  std::vector<Figure> figures_;
  std::string period_name_;
};

}  // namespace geoshard::trips
