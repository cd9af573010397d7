#include "movement/events/column_roles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/require.hpp"
#include "core/text.hpp"
#include "io/read/columns/columns.hpp"

namespace geoshard {
namespace {

// Operators name a trip's column by a word for its end and a word for what it holds, as in
// "Pickup Centroid Latitude". All are spelled as `columns_like` takes them, best first.

using Words = std::vector<std::string_view>;

const Words start_words = {"tpeppickup",
                           "lpeppickup",
                           "pickup",
                           "pu",
                           "trippickup",
                           "start",
                           "started",
                           "tripstart",
                           "from",
                           "origin",
                           "departure",
                           "checkout",
                           "01rentaldetailslocalstart",
                           "03rentalstart"};
const Words end_words = {
    "tpepdropoff", "lpepdropoff", "dropoff", "do",      "tripdropoff",
    "end",         "ended",       "tripend", "stop",    "tripstop",
    "to",          "destination", "return",  "arrival", "01rentaldetailslocalend",
    "02rentalend"};

const Words time_words = {"datetime", "time",        "at",      "timestamp",
                          "timems",   "datetimeutc", "timeutc", "date"};
const Words zone_id_words = {"locationid", "zoneid"};
const Words place_words = {"stationid",
                           "stationnumber",
                           "stationcode",
                           "stationlogicalterminal",
                           "terminal",
                           "kioskid",
                           "communityarea",
                           "communityareanumber",
                           "censustract",
                           "zone",
                           "station",
                           "stationname",
                           "kiosk",
                           "centroidlocation",
                           "location",
                           "point",
                           "geometry",
                           "geom",
                           "wkt"};
const Words lon_words = {"lon",        "longitude",        "lng",
                         "long",       "stationlongitude", "stationlon",
                         "stationlng", "centroidlongitude"};
const Words lat_words = {"lat", "latitude", "stationlatitude", "stationlat", "centroidlatitude"};

using Names = std::vector<std::string>;

Names names_from(const Words& firsts, const Words& seconds) {
  Names names;
  for (const std::string_view second : seconds) {
    for (const std::string_view first : firsts) names.emplace_back(first).append(second);
  }
  return names;
}

struct Role {
  std::string_view name;
  Names usual_names;
  Names zone_id_names;                       // They come before the usual ones.
  std::optional<std::size_t> place_in_line;  // In a file of event lines without a header.
  Names names_of_clocks;                     // Such as "Departure", which may as well hold places.
};

const std::vector<Role>& roles() {
  static const std::vector<Role> all{
      {"start_stop", {"startstop"}, {}, 1},
      {"time", {"timestamp", "time", "datetime", "eventtime"}, {}, 2},
      {"location", names_from({""}, place_words), {"locationid", "zoneid", "location"}, 3},
      {"passengers", {"passengercount", "passengers", "passengercnt"}, {}, 4},
      {"lon", {"lon", "longitude", "lng", "x"}},
      {"lat", {"lat", "latitude", "y"}},
      {"start_time", names_from(start_words, time_words), {}, {}, names_from(start_words, {""})},
      {"start_date", names_from(start_words, {"date"})},
      {"start_location", names_from(start_words, place_words),
       names_from(start_words, zone_id_words)},
      {"start_lon", names_from(start_words, lon_words)},
      {"start_lat", names_from(start_words, lat_words)},
      {"end_time", names_from(end_words, time_words), {}, {}, names_from(end_words, {""})},
      {"end_date", names_from(end_words, {"date"})},
      {"end_location", names_from(end_words, place_words), names_from(end_words, zone_id_words)},
      {"end_lon", names_from(end_words, lon_words)},
      {"end_lat", names_from(end_words, lat_words)},
  };
  return all;
}

std::vector<Role>::const_iterator role_named(std::string_view name) {
  return std::ranges::find(roles(), name, &Role::name);
}

std::optional<std::size_t> first_of(const std::vector<std::size_t>& columns) {
  return columns.empty() ? std::nullopt : std::optional(columns.front());
}

}  // namespace

ColumnRoles::ColumnRoles(const TableSchema& schema, std::span<const std::string> assignments)
    : schema_(schema), letters_(lower_case(fmt::format("{}", fmt::join(schema.columns, "")))) {
  std::erase_if(letters_, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  Words names;
  for (const Role& role : roles()) names.push_back(role.name);
  for (const std::string& assignment : assignments) {
    const std::size_t mark = assignment.find('=');
    require(mark != std::string::npos && role_named(assignment.substr(0, mark)) != roles().end(),
            fmt::format("--column takes ROLE=COLUMN, not {}", excerpt(assignment)),
            fmt::format("the roles are {}", fmt::join(names, ", ")));
    named_[assignment.substr(0, mark)] = assignment.substr(mark + 1);
  }
}

std::vector<std::size_t> ColumnRoles::candidates(const std::string& role) const {
  if (named_.contains(role)) return {column_named(schema_, named_.at(role), "--column " + role)};
  const Role& usual = *role_named(role);
  if (!schema_.has_header) {
    if (schema_.columns.size() == 9 && usual.place_in_line) return {*usual.place_in_line};
    return {};
  }
  std::vector<std::size_t> columns = columns_among(usual.zone_id_names);
  for (const std::size_t column : columns_among(usual.usual_names)) columns.push_back(column);
  for (const std::size_t column : columns_among(usual.names_of_clocks)) {
    const std::vector<std::string> values = sample_values(schema_, column);
    if (!values.empty() && values[0].find(':') != std::string::npos) columns.push_back(column);
  }
  if (role == "location" && schema_.geometry_column) columns.push_back(*schema_.geometry_column);
  return columns;
}

std::optional<std::size_t> ColumnRoles::best(const std::string& role) const {
  return first_of(candidates(role));
}

std::optional<std::size_t> ColumnRoles::zone_ids(const std::string& role) const {
  if (!schema_.has_header) return best(role);
  return first_of(columns_among(role_named(role)->zone_id_names));
}

std::vector<std::size_t> ColumnRoles::columns_among(const Names& usual_names) const {
  Words present;
  for (const std::string& name : usual_names) {
    if (letters_.find(name) != std::string::npos) present.push_back(name);
  }
  return columns_like(schema_, present);
}

}  // namespace geoshard
