#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/hash.hpp"
#include "core/time/time_parser.hpp"
#include "geometry/geometry.hpp"
#include "geoshard/error.hpp"
#include "io/formats/geometry_field.hpp"

namespace geoshard {

constexpr std::int64_t no_time = INT64_MIN;

constexpr std::int64_t leading_zero = 1'000'000'000'000'000;

/// The start or the end of a trip, as the input states it.
struct Event {
  enum class Place : std::uint8_t { none, zone_id, text_id, point };

  std::int64_t time_us = no_time;  ///< The clock time that days and hours are cut by.
  bool is_arrival = false;
  bool is_time_ambiguous = false;  ///< The input's clock showed it twice, and the first was taken.
  Place place = Place::none;
  std::optional<std::int32_t> passengers;
  std::int64_t zone_id = 0;  ///< Each leading zero adds `leading_zero`, as 007 is not 7.
  std::string_view text_id;  ///< An id that is no whole number. It lasts as long as its field.
  Point point;
};

/// Stores know events by it, so it must never change.
inline std::uint64_t hash_of(const Event& event) {
  const std::uint64_t passengers = event.passengers.value_or(0);
  const std::uint64_t hash =
      mix(mix(event.time_us) + (2 * passengers) + (event.is_arrival ? 1 : 0));
  if (event.place == Event::Place::text_id) return mix(hash + hash_bytes(event.text_id));
  return mix(hash + (event.place == Event::Place::point
                         ? hash_bytes(bytes_of(event.point))
                         : static_cast<std::uint64_t>(event.zone_id)));
}

/// What is wrong with one row or message. It does not name the row.
class BadEvent : public Error {
 public:
  using Error::Error;
};

/// Fills in events from fields. A field that states nothing leaves its part of the event empty, and
/// one that cannot be read throws a BadEvent.
class FieldReader {
 public:
  FieldReader(TimeParser times, TimeZone zone, char decimal_mark = '.')
      : times_(std::move(times)),
        zone_(zone),
        decimal_mark_(decimal_mark),
        has_other_clock_(times_.zone().has_rules() && times_.zone() != zone) {}

  void read_direction(std::string_view field, Event& event) const;
  void read_time(std::string_view field, Event& event) const;
  void read_passengers(std::string_view field, Event& event) const;

  const std::string& time_format() const { return times_.format(); }

  /// Geometry comes out in `--crs`, which is `given_crs`, or without that in WGS84. It is then
  /// converted from the system that it states, or that its file does.
  void set_systems(std::string file_crs, std::string given_crs) {
    file_crs_ = std::move(file_crs);
    given_crs_ = std::move(given_crs);
  }

  /// An id, a point as WKT or WKB, or a longitude and a latitude with a space between them.
  void read_location(std::string_view field, Event& event) const;
  void read_point(std::string_view lon, std::string_view lat, Event& event) const;

  /// For a time that a binary format has stored as such.
  void set_time(std::int64_t time_us, Event& event) const;

  /// A line of nine fields, as in a Kafka message.
  Event read_line(std::string_view line) const;

 private:
  std::optional<std::int64_t> whole_number(std::string_view field) const;

  std::optional<std::int64_t> zone_id(std::string_view field) const;

  void read_geometry(std::string_view field, Event& event) const;

  TimeParser times_;
  TimeZone zone_;
  char decimal_mark_;
  bool has_other_clock_;
  std::string file_crs_;
  std::string given_crs_;
  mutable std::optional<GeometryField> geometries_;  // Made when the first one comes.
};

inline constexpr std::string_view event_header =
    "tripID,start_stop,timestamp,locationID,passenger_count,trip_distance,payment_type,amount,"
    "VendorID";

/// Whether a line, or its first field, is a header.
bool is_header(std::string_view line);

/// As the input spells it; empty unless the event has an id.
std::string id_text(const Event& event);

/// The line that `read_line` reads back as this event. A time that `is_local` gets no Z, so that a
/// reader with the same time zone does not shift it again. Throws a BadEvent for an id that a
/// line cannot hold.
std::string event_line(std::uint64_t trip, const Event& event, bool is_local = false);

}  // namespace geoshard
