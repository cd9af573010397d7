#include "jobs/trips/carpool.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "geometry/globe/step.hpp"
#include "geoshard/error.hpp"
#include "jobs/trips/places.hpp"
#include "movement/run_rule.hpp"

namespace geoshard::trips {
namespace {

// With cubes of at least 8 m, each of the three indices fits in 21 bits.
constexpr double least_cube_m = 8;
constexpr int index_bits = 21;

/// Larger cubes make fewer copies of a trip, and smaller ones fewer candidates.
constexpr double radii_per_cube = 6;

/// More than the rounding of a coordinate.
constexpr double slack_m = 1e-3;

TableLayout pair_layout(const std::string& crs) {
  using Type = Column::Type;
  TableLayout layout{.role = "carpool", .crs = crs};
  for (const std::string trip : {"first_", "second_"}) {
    layout.columns.push_back({trip + "id", Type::text});
    layout.columns.push_back({trip + "start_time", Type::time});
    for (const char* name : {"start_lon", "start_lat", "end_lon", "end_lat"}) {
      layout.columns.push_back({trip + name, Type::real});
    }
  }
  layout.columns.insert(layout.columns.end(), {{"origin_distance_m", Type::real, 1},
                                               {"destination_distance_m", Type::real, 1},
                                               {"departure_gap_s", Type::real},
                                               {"geometry", Type::geometry}});
  return layout;
}

/// The axis that is nearest to level there, along which nearby places spread the most.
double SurfacePoint::* level_axis(const SurfacePoint& at) {
  return std::ranges::min({&SurfacePoint::x, &SurfacePoint::y, &SurfacePoint::z}, {},
                          [&at](double SurfacePoint::* axis) { return std::abs(at.*axis); });
}

}  // namespace

Carpool::Carpool(Job& job, const TripsOptions& options, const std::string& crs)
    : job_(job),
      radius_m_(options.carpool_radius_m),
      window_us_(to_us(options.carpool_window_s)),
      cube_m_(std::max(radii_per_cube * radius_m_, least_cube_m)),
      table_(job, options.carpool, pair_layout(crs)),
      rides_(job.pool()) {}

void Carpool::add(const Trip& trip, const SurfacePoint& origin, const SurfacePoint& destination) {
  const Way way{trip.start.time_us, origin, destination};
  const auto index = [this](double metres) {
    return static_cast<std::uint64_t>(std::floor(metres / cube_m_) + (1 << (index_bits - 1)));
  };
  const double reach_m = radius_m_ + slack_m;
  for (auto x = index(origin.x - reach_m); x <= index(origin.x + reach_m); ++x) {
    for (auto y = index(origin.y - reach_m); y <= index(origin.y + reach_m); ++y) {
      for (auto z = index(origin.z - reach_m); z <= index(origin.z + reach_m); ++z) {
        const bool at_home = x == index(origin.x) && y == index(origin.y) && z == index(origin.z);
        rides_.add((((x << index_bits) | y) << index_bits) | z, {{way}, trip.id, at_home},
                   way.departure_us);
      }
    }
  }
}

void Carpool::finish() {
  job_.phase("carpool");
  job_.count_technical("carpool_copies", rides_.size());
  rides_.shuffle(job_.comm());
  const bool has_trips = job_.comm().any(rides_.size() > 0);
  sweep();
  job_.count_technical("carpool_candidates", candidates_);
  job_.count("carpool_pairs", pairs_);

  job_.phase("write");
  if (table_.finish() == 0 && has_trips) {
    job_.warn("no two trips could share a car; raise --carpool-radius or --carpool-window");
  }
}

void Carpool::sweep() {
  constexpr std::size_t ride_bytes = sizeof(Ride) + 112;  // With its tree node and a long id.
  double SurfacePoint::* axis = nullptr;
  const auto visit = [&](std::uint64_t /*cube*/, const Copy& copy) {
    Ride ride{copy.way.value, std::string(copy.id)};
    if (axis == nullptr) axis = level_axis(ride.origin);
    while (!by_departure_.empty() &&
           ride.departure_us - by_departure_.front()->second.departure_us > window_us_) {
      window_.erase(by_departure_.front());
      by_departure_.pop_front();
    }
    const double position = ride.destination.*axis;
    if (copy.at_home) match(ride, position);
    by_departure_.push_back(window_.emplace(position, std::move(ride)));
    if (window_.size() * ride_bytes > job_.working_bytes()) {
      throw Error("more trips leave one neighbourhood together than fit in memory",
                  "lower --carpool-radius or --carpool-window, or raise --memory");
    }
  };
  rides_.drain(visit, [&](std::uint64_t /*cube*/) {
    axis = nullptr;
    window_.clear();
    by_departure_.clear();
  });
}

void Carpool::match(const Ride& ride, double position) {
  const auto end = window_.upper_bound(position + radius_m_ + slack_m);
  for (auto entry = window_.lower_bound(position - radius_m_ - slack_m); entry != end; ++entry) {
    const Ride& other = entry->second;
    ++candidates_;
    if (!is_within(other.destination, ride.destination, radius_m_) ||
        !is_within(other.origin, ride.origin, radius_m_) || other.id == ride.id) {
      continue;
    }
    const bool other_first = other.id < ride.id;
    add_pair(other_first ? other : ride, other_first ? ride : other);
  }
}

void Carpool::add_pair(const Ride& first, const Ride& second) {
  const std::array ends = {first.origin.place, first.destination.place};
  key_.clear().text(first.id).integer(first.departure_us);
  table_.add(
      key_.text(second.id).integer(second.departure_us),
      {first.id, first.departure_us, ends[0].x, ends[0].y, ends[1].x, ends[1].y, second.id,
       second.departure_us, second.origin.place.x, second.origin.place.y,
       second.destination.place.x, second.destination.place.y,
       distance_m(first.origin, second.origin), distance_m(first.destination, second.destination),
       to_s(std::abs(second.departure_us - first.departure_us)),
       table_.holds_geometry() ? Value(line_through(ends, builder_)) : Value()});
  ++pairs_;
}

}  // namespace geoshard::trips
