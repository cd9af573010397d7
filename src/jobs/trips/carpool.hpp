#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "core/sort_key.hpp"
#include "engine/group_by_key.hpp"
#include "geometry/globe/geodesic.hpp"
#include "geoshard/trips.hpp"
#include "io/write/result_table.hpp"
#include "jobs/trips/trip.hpp"

namespace geoshard::trips {

/// Finds the pairs of trips by different vehicles that start, end and leave close to each other.
///
/// Space is cut into earth-centred cubes, which know no antimeridian and no pole. A trip goes to
/// every cube within the radius of its origin, and is at home in the one that holds it. Each cube
/// is swept in order of departure, and a pair is found once: at the home of its later trip.
class Carpool {
 public:
  /// Collective.
  Carpool(Job& job, const TripsOptions& options, const std::string& crs);

  void add(const Trip& trip, const SurfacePoint& origin, const SurfacePoint& destination);

  /// Collective. Finds and writes the pairs.
  void finish();

 private:
  struct Way {
    std::int64_t departure_us = 0;
    SurfacePoint origin;
    SurfacePoint destination;
  };

  struct Ride : Way {
    std::string id;
  };

  /// A trip in one cube. It begins with what all its copies share, so two trips that leave at once
  /// come in the same order in every cube.
  struct Copy {
    Verbatim<Way> way;
    Bytes id;
    bool at_home = false;
  };

  /// The rides that left within the window, by one coordinate of their destination.
  using Window = std::multimap<double, Ride>;

  void sweep();
  void match(const Ride& ride, double position);
  void add_pair(const Ride& first, const Ride& second);

  Job& job_;
  double radius_m_;
  std::int64_t window_us_;
  double cube_m_;
  ResultTable table_;
  GroupByKey<std::uint64_t, Copy, std::int64_t> rides_;  // By cube and departure.
  SortKey key_;
  GeometryBuilder builder_;

  Window window_;
  std::deque<Window::iterator> by_departure_;
  std::uint64_t candidates_ = 0;
  std::uint64_t pairs_ = 0;
};

}  // namespace geoshard::trips
