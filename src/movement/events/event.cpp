#include "movement/events/event.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>

#include "core/bytes.hpp"
#include "core/numbers/number.hpp"
#include "core/plain_id.hpp"
#include "core/text.hpp"
#include "io/formats/field_kinds.hpp"

namespace geoshard {
namespace {

constexpr std::int64_t most_passengers = 1'000'000;
constexpr std::int64_t earliest_us = -62'135'596'800 * second_us;  // 0001-01-01
constexpr std::int64_t latest_us = 253'402'300'800 * second_us;    // 10000-01-01
constexpr std::size_t fields_in_line = 9;

[[noreturn]] void refuse(const char* what, std::string_view field, const char* expected,
                         const char* hint = "") {
  throw BadEvent(fmt::format("{} {} is not {}", what, excerpt(field), expected), hint);
}

/// Raw WKB starts with a 0 or a 1. The shortest other geometry is POINT(0 0).
bool may_be_geometry(std::string_view field) {
  return field[0] == 0 || field[0] == 1 || (field.size() >= 10 && looks_like_geometry(field));
}

/// The top bit of each byte that is a comma.
std::uint64_t commas_in(std::uint64_t word) {
  constexpr std::uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
  word ^= 0x2c2c2c2c2c2c2c2c;
  return ~(((word & low_bits) + low_bits) | word | low_bits);
}

/// Finds the commas eight bytes at a time, and returns their number. `ends` takes the first few.
std::size_t find_commas(std::string_view line, std::array<std::size_t, 16>& ends) {
  std::size_t count = 0;
  const auto note = [&](std::size_t place) { ends[std::min(count++, ends.size() - 1)] = place; };
  std::size_t at = 0;
  for (; at + 8 <= line.size(); at += 8) {
    for (auto bits = commas_in(load<std::uint64_t>(&line[at])); bits != 0; bits &= bits - 1) {
      note(at + (std::countr_zero(bits) / 8));
    }
  }
  for (; at < line.size(); ++at) {
    if (line[at] == ',') note(at);
  }
  return count;
}

}  // namespace

// These two are inlined, as an optional that is returned through memory stalls its reader.
[[gnu::always_inline]] inline std::optional<std::int64_t> FieldReader::whole_number(
    std::string_view field) const {
  bool is_plain = !field.empty() && field.size() <= 15;
  std::int64_t value = 0;
  for (std::size_t i = 0; is_plain && i < field.size(); ++i) {
    is_plain = field[i] >= '0' && field[i] <= '9';
    value = (value * 10) + (field[i] - '0');
  }
  if (is_plain) return value;
  // Tables with empty cells often hold their whole numbers as 1.0 or 1e+06, but 1E3 is a name.
  if (field.find_first_of("eE") != std::string_view::npos &&
      field.find('+') == std::string_view::npos)
    return std::nullopt;
  const auto number = parse_number(field, decimal_mark_);
  if (!number || *number != std::floor(*number) || std::abs(*number) >= 1e15) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

[[gnu::always_inline]] inline std::optional<std::int64_t> FieldReader::zone_id(
    std::string_view field) const {
  if (!field.empty() && field.front() >= '1' && field.front() <= '9') return whole_number(field);
  const std::string_view id = plain_id(field);
  const std::optional<std::int64_t> number = whole_number(id);
  if (!number || id.starts_with('+') || id.starts_with("-0")) return std::nullopt;
  if (id.size() == 1 || id.front() != '0') return number;
  const bool is_digits =
      id.size() <= 15 && id.find_first_not_of("0123456789") == std::string_view::npos;
  if (!is_digits) return std::nullopt;
  const auto zeros = static_cast<std::int64_t>(std::min(id.find_first_not_of('0'), id.size() - 1));
  return *number + (zeros * leading_zero);
}

void FieldReader::read_direction(std::string_view field, Event& event) const {
  const std::int64_t value = whole_number(field).value_or(-1);
  if (value != 0 && value != 1) refuse("start_stop", field, "0 (a start) or 1 (an end)");
  event.is_arrival = value == 1;
}

void FieldReader::read_time(std::string_view field, Event& event) const {
  if (const auto time_us = times_.parse(field)) {
    event.time_us = zone_.to_local(*time_us);
    if (!has_other_clock_ || times_.latest_clock() == nullptr) return;
    const auto setback = times_.latest_clock()->setback_near(*time_us);
    event.is_time_ambiguous = setback && setback->will_repeat(*time_us);
  } else if (!states_nothing(field)) {
    refuse("the time", field, "readable", "name its format with --time-format");
  }
}

void FieldReader::set_time(std::int64_t time_us, Event& event) const {
  if (time_us == no_time) return;
  if (time_us < earliest_us || time_us >= latest_us) {
    throw BadEvent("the time lies outside the years 1 to 9999");
  }
  event.time_us = zone_.to_local(time_us);
}

void FieldReader::read_passengers(std::string_view field, Event& event) const {
  const std::int64_t value = whole_number(field).value_or(-1);
  if (value >= 0 && value <= most_passengers) {
    event.passengers = static_cast<std::int32_t>(value);
  } else if (!states_nothing(field)) {
    refuse("the passenger count", field, "a whole number from 0 to 1000000");
  }
}

void FieldReader::read_location(std::string_view field, Event& event) const {
  if (const auto id = zone_id(field)) {
    event.place = Event::Place::zone_id;
    event.zone_id = *id;
    return;
  }
  if (states_nothing(field)) return;
  const std::string_view text = trim(field);
  const std::size_t space = text.find(' ');
  const auto is_coordinate = [this](std::string_view part) {
    return parse_number(part, decimal_mark_) || states_nothing(part);
  };
  if (space != std::string_view::npos && is_coordinate(text.substr(0, space)) &&
      is_coordinate(text.substr(space + 1))) {
    read_point(text.substr(0, space), text.substr(space + 1), event);
  } else if (may_be_geometry(field)) {
    read_geometry(field, event);
  } else {
    event.place = Event::Place::text_id;
    event.text_id = text;
  }
}

void FieldReader::read_geometry(std::string_view field, Event& event) const {
  if (!geometries_) {
    const bool is_given = !given_crs_.empty();
    geometries_.emplace(is_given ? given_crs_ : file_crs_, is_given ? given_crs_ : wgs84, is_given);
  }
  std::optional<GeometryView> geometry;
  try {
    geometry = geometries_->read(field);
  } catch (const Error& error) {
    throw BadEvent(error.what(), error.hint());
  }
  if (!geometry || geometry->empty()) return;
  if (geometry->points().size() > 1) throw BadEvent("the location is a geometry, but not a point");
  event.place = Event::Place::point;
  event.point = geometry->points().front();
}

void FieldReader::read_point(std::string_view lon, std::string_view lat, Event& event) const {
  const auto x = parse_number(lon, decimal_mark_);
  const auto y = parse_number(lat, decimal_mark_);
  if (!x && !states_nothing(lon)) refuse("the longitude", lon, "a number");
  if (!y && !states_nothing(lat)) refuse("the latitude", lat, "a number");
  if (!x || !y) return;
  event.place = Event::Place::point;
  event.point = {*x, *y};
}

Event FieldReader::read_line(std::string_view line) const {
  std::array<std::size_t, 16> ends;
  if (const std::size_t fields = find_commas(line, ends) + 1; fields != fields_in_line) {
    throw BadEvent(fmt::format("an event has {} fields, not {}", fields_in_line, fields));
  }
  const auto field = [&](std::size_t i) {
    return std::string_view(&line[ends[i - 1] + 1], ends[i] - ends[i - 1] - 1);
  };
  Event event;
  read_direction(field(1), event);
  read_time(field(2), event);
  read_location(field(3), event);
  read_passengers(field(4), event);
  return event;
}

bool is_header(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return line.starts_with("tripID");
}

std::string id_text(const Event& event) {
  if (event.place != Event::Place::zone_id) return std::string(event.text_id);
  return std::string(event.zone_id / leading_zero, '0') +
         std::to_string(event.zone_id % leading_zero);
}

std::string event_line(std::uint64_t trip, const Event& event, bool is_local) {
  std::string line = fmt::format("{},{},", trip, event.is_arrival ? 1 : 0);
  if (event.time_us != no_time) append_time(line, event.time_us);
  if (is_local && line.ends_with('Z')) line.pop_back();
  line += ',';
  if (event.text_id.find_first_of(",\r\n") != std::string_view::npos) {
    throw BadEvent("the location " + excerpt(event.text_id) + " has a comma or a line break",
                   "a line of events cannot hold those, so name another column with --column");
  }
  line += id_text(event);
  if (event.place == Event::Place::point) {
    line += fmt::format("{} {}", event.point.x, event.point.y);
  }
  line += ',';
  if (event.passengers) append_integer(line, *event.passengers);
  return line + ",,,,";
}

}  // namespace geoshard
