#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/time/time.hpp"

namespace geoshard::traffic {

/// Whole hours since 1970. Every window begins and ends on one.
using Hour = std::int64_t;

constexpr Hour before_all_hours = INT64_MIN / hour_us;
constexpr Hour hour_of(std::int64_t time_us) { return floor_divide(time_us, hour_us); }
constexpr Hour day_start(Hour hour) { return floor_divide(hour, 24) * 24; }

struct Counts {
  std::int64_t arrivals = 0;
  std::int64_t departures = 0;
  std::int64_t arriving_passengers = 0;
  std::int64_t departing_passengers = 0;

  std::int64_t events() const { return arrivals + departures; }
  std::int64_t net_outflow() const { return departing_passengers - arriving_passengers; }

  void add(const Counts& other, std::int64_t times = 1) {
    arrivals += times * other.arrivals;
    departures += times * other.departures;
    arriving_passengers += times * other.arriving_passengers;
    departing_passengers += times * other.departing_passengers;
  }

  void merge(const Counts& other) { add(other); }

  bool operator==(const Counts&) const = default;
};

/// The events of one hour and group that came equally late, and so share all their windows.
struct Cell {
  Hour hour = 0;
  Hour closed = 0;  ///< They miss the windows that end at or before this hour.
  std::int64_t group = 0;
  std::int64_t first_us = 0;  ///< The time of the one that came first.
  Counts counts;
};

/// The value of Cell::closed for events that cannot be late.
constexpr Hour never_late = INT64_MIN;

/// Sums events into cells, which stay in the order of their first events.
class Tally {
 public:
  static constexpr std::size_t bytes_per_cell = 3 * sizeof(Cell);  ///< At most, while it grows.

  Counts& at(std::int64_t time_us, Hour closed, std::int64_t group) {
    const Hour hour = hour_of(time_us);
    // All that are on time share a cell.
    if (closed != never_late && closed < hour) closed = hour;
    for (std::size_t slot = first_slot(hour, closed, group);; slot = (slot + 1) & mask()) {
      if (slots_[slot] == 0) return insert({hour, closed, group, time_us});
      Cell& cell = cells_[slots_[slot] - 1];
      if (cell.hour == hour && cell.group == group && cell.closed == closed) return cell.counts;
    }
  }

  std::span<const Cell> cells() const { return cells_; }
  void clear();

 private:
  std::size_t mask() const { return slots_.size() - 1; }

  std::size_t first_slot(Hour hour, Hour closed, std::int64_t group) const {
    const auto bits = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
    const std::uint64_t hash = (bits(hour) * 0x9e3779b97f4a7c15) +
                               (bits(closed) * 0xbf58476d1ce4e5b9) +
                               (bits(group) * 0x94d049bb133111eb);
    return (hash >> 32) & mask();
  }

  Counts& insert(const Cell& cell);
  void index(std::size_t cell);

  std::vector<Cell> cells_;
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(1024);  // A cell's place plus 1.
};

}  // namespace geoshard::traffic
