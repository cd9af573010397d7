#include "io/read/columns/likely_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/formats/field_kinds.hpp"
#include "io/formats/geometry_field.hpp"
#include "io/read/columns/position_columns.hpp"
#include "io/read/columns/time_columns.hpp"

namespace geoshard {
namespace {

using Places = std::vector<std::array<std::size_t, 2>>;

bool has_word(std::string_view name, std::string_view words) {
  const std::vector<std::string> list = split(words, ' ');
  return std::ranges::any_of(words_of(name), [&list](const std::string& word) {
    return std::ranges::count(list, word) > 0;
  });
}

/// The column's numbers; none unless that is what most of its values are.
std::vector<double> numbers_in(const TableSchema& schema, std::size_t column) {
  const std::vector<std::string> values = sample_values(schema, column);
  std::vector<double> numbers;
  for (const std::string& value : values) {
    if (const auto number = parse_number(value, schema.decimal_mark)) numbers.push_back(*number);
  }
  if (2 * numbers.size() <= values.size()) numbers.clear();
  return numbers;
}

/// Those whose names differ only as stop_lon and stop_lat do.
Places places_by_names(const TableSchema& schema) {
  constexpr auto pairs =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"lon", "lat"},
                                                                    {"long", "lat"},
                                                                    {"lng", "lat"},
                                                                    {"longitude", "latitude"},
                                                                    {"easting", "northing"},
                                                                    {"längen", "breiten"},
                                                                    {"länge", "breite"},
                                                                    {"laengen", "breiten"},
                                                                    {"laenge", "breite"},
                                                                    {"lengte", "breedte"},
                                                                    {"rechtswert", "hochwert"},
                                                                    {"x", "y"}});
  std::map<std::string, std::size_t> columns;
  for (std::size_t i = 0; i < schema.columns.size(); ++i)
    columns.emplace(lower_case(schema.columns[i]), i);
  Places places;
  for (const auto& [name, lon] : columns) {
    for (const auto& [of_lon, of_lat] : pairs) {
      // Sensors have an x and a y too.
      if (of_lon == "x" && name != "xcoord" &&
          !has_word(schema.columns[lon], "coord coords coordinate pos position location gps utm")) {
        continue;
      }
      for (std::size_t at = name.find(of_lon); at != std::string::npos;
           at = name.find(of_lon, at + 1)) {
        const auto lat = columns.find(std::string(name).replace(at, of_lon.size(), of_lat));
        if (lat != columns.end()) places.push_back({lon, lat->second});
      }
    }
  }
  std::erase_if(places, [&schema](const auto& place) {
    return has_word(schema.columns[place[0]], "error err sd std sigma var accuracy delta diff") ||
           (!sample_values(schema, place[0]).empty() && numbers_in(schema, place[0]).empty());
  });
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

template <class Test>
bool most_are(const std::vector<double>& numbers, Test test) {
  return 10 * static_cast<std::size_t>(std::ranges::count_if(numbers, test)) > 9 * numbers.size();
}

/// Of two neighbours with the decimals of degrees, only a longitude lies beyond 90.
Places places_by_values(const TableSchema& schema) {
  enum class Fit : std::uint8_t { neither, longitude, either };
  std::vector<Fit> fits(schema.columns.size(), Fit::neither);
  for (std::size_t column = 0; column < fits.size(); ++column) {
    const std::vector<double> numbers = numbers_in(schema, column);
    const auto fine = std::ranges::count_if(
        numbers, [](double number) { return std::abs(std::remainder(number * 100, 1)) > 1e-6; });
    if (std::cmp_less_equal(2 * fine, numbers.size()) ||
        !most_are(numbers, [](double number) { return std::abs(number) <= 180; }) ||
        has_word(schema.columns[column],
                 "speed heading course bearing angle altitude elevation "
                 "depth temperature temp distance length width area price")) {
      continue;
    }
    const bool is_beyond = most_are(numbers, [](double number) { return std::abs(number) > 90; });
    fits[column] = is_beyond ? Fit::longitude : Fit::either;
  }
  Places places;
  for (std::size_t column = 0; column + 1 < fits.size(); ++column) {
    for (const auto& [lon, lat] : {std::pair(column, column + 1), std::pair(column + 1, column)}) {
      if (fits[lon] != Fit::neither && fits[lat] == Fit::either) places.push_back({lon, lat});
    }
  }
  return places;
}

struct SampleFix {
  std::size_t row = 0;
  std::int64_t time_us = 0;
  Point place;
};

/// In time order.
std::vector<SampleFix> fixes_in_sample(const TableSchema& schema, const InputOptions& options,
                                       const PositionColumns& columns) {
  TableSchema in_any_order = schema;
  in_any_order.date_orders.emplace(lower_case(schema.columns[columns.time[0]]), "day-first");
  const TimeParser times = time_parser_for(in_any_order, columns.time, options);
  TimeJoiner joiner(schema, columns.time);
  GeometryField points("", "", true);
  std::vector<SampleFix> fixes;
  for (std::size_t i = 0; i < schema.sample.size(); ++i) {
    const std::vector<std::string>& row = schema.sample[i];
    const auto text = joiner.join([&](std::size_t part) { return Bytes(row[columns.time[part]]); });
    const auto time_us = text ? times.parse(*text) : std::nullopt;
    if (!time_us) continue;
    if (columns.coordinates) {
      const auto x = parse_number(row[columns.coordinates->lon], schema.decimal_mark);
      const auto y = parse_number(row[columns.coordinates->lat], schema.decimal_mark);
      if (x && y && (*x != 0 || *y != 0)) fixes.push_back({i, *time_us, {*x, *y}});
    } else if (const auto shape = points.read(row[*columns.geometry]); shape && !shape->empty()) {
      fixes.push_back({i, *time_us, shape->points()[0]});
    }
  }
  std::ranges::stable_sort(fixes, {}, &SampleFix::time_us);
  return fixes;
}

/// The mean step between the fixes that have the same value; NaN if few have a neighbour.
template <class ValueOf>
double mean_step(std::span<const SampleFix> fixes, ValueOf value_of) {
  std::map<std::string_view, Point> latest;
  double length = 0;
  for (const SampleFix& fix : fixes) {
    Point& before = latest.try_emplace(value_of(fix.row), fix.place).first->second;
    length += std::hypot(fix.place.x - before.x, fix.place.y - before.y);
    before = fix.place;
  }
  const std::size_t steps = fixes.size() - latest.size();
  return 2 * steps < fixes.size() ? NAN : length / static_cast<double>(steps);
}

/// A status repeats as an id does. But only an id untangles a sample that jumps about as one track.
void find_likely_ids(TableSchema& schema, const InputOptions& options,
                     const PositionColumns& columns) {
  std::vector<std::size_t> used = columns.time;
  used.push_back(columns.coordinates ? columns.coordinates->lon : *columns.geometry);
  if (columns.coordinates) used.push_back(columns.coordinates->lat);
  const std::vector<SampleFix> fixes = fixes_in_sample(schema, options, columns);
  const double tangled = mean_step(fixes, [](std::size_t /*row*/) { return Bytes(); });
  std::vector<std::size_t>& ids = schema.likely.ids;
  std::vector<std::size_t> untangling;
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    const std::vector<double> numbers = numbers_in(schema, column);
    if (std::ranges::count(used, column) > 0 || sample_values(schema, column).empty() ||
        std::ranges::any_of(numbers, [](double number) { return number != std::trunc(number); })) {
      continue;
    }
    const double step =
        mean_step(fixes, [&](std::size_t row) { return Bytes(schema.sample[row][column]); });
    // Files without a header, such as T-Drive's, start with the id.
    const bool leads = !schema.has_header && column == 0;
    if (!std::isnan(step) || leads) ids.push_back(column);
    if (2 * step < tangled) untangling.push_back(column);
  }
  if (untangling.size() == 1) {
    std::ranges::stable_partition(ids, [&](std::size_t column) { return column == untangling[0]; });
    schema.likely.is_id_sure = true;
  } else if (ids.size() == 1) {
    // Such a sample may well hold one object only.
    schema.likely.is_id_sure =
        schema.has_header
            ? has_word(schema.columns[ids[0]], "id identifier uuid") &&
                  !has_word(schema.columns[ids[0]], "zone area route line stop type status")
            : ids[0] == 0;
  }
}

std::string one_of(std::vector<std::string> flags) {
  flags.resize(std::min<std::size_t>(flags.size(), 4));
  return fmt::format("{}", fmt::join(flags, " or "));
}

}  // namespace

void find_likely_columns(TableSchema& schema, const InputOptions& options) {
  try {
    PositionColumns columns = find_position_columns(schema, options);
    if (!columns.coordinates && !columns.geometry) {
      schema.likely.places = places_by_names(schema);
      if (schema.likely.places.empty()) schema.likely.places = places_by_values(schema);
    }
    if (columns.time.empty()) schema.likely.times = time_columns_by_values(schema);
    if (!columns.id.empty() || !options.id.empty()) return;
    columns = find_position_columns(schema, options);
    if (!columns.time.empty() && (columns.coordinates || columns.geometry)) {
      find_likely_ids(schema, options, columns);
    }
  } catch (const Error&) {
    return;  // A job that needs these columns meets the same error.
  }
}

std::string likely_id_flags(const TableSchema& schema) {
  std::vector<std::string> flags;
  flags.reserve(schema.likely.ids.size());
  for (const std::size_t column : schema.likely.ids)
    flags.push_back("--id " + flag_value(schema, column));
  return one_of(flags);
}

std::string likely_time_flags(const TableSchema& schema) {
  std::vector<std::string> flags;
  flags.reserve(schema.likely.times.size());
  for (const std::vector<std::size_t>& columns : schema.likely.times) {
    flags.push_back("--time " + flag_value(schema, columns[0]) +
                    (columns.size() > 1 ? "," + flag_value(schema, columns[1]) : ""));
  }
  return one_of(flags);
}

std::string likely_place_flags(const TableSchema& schema) {
  std::vector<std::string> flags;
  flags.reserve(schema.likely.places.size());
  for (const auto& [lon, lat] : schema.likely.places) {
    flags.push_back("--lon " + flag_value(schema, lon) + " --lat " + flag_value(schema, lat));
  }
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    const auto is_track = [column](const auto& row) { return looks_like_vertex_list(row[column]); };
    if (std::ranges::any_of(schema.sample, is_track))
      flags.push_back("--geometry " + flag_value(schema, column));
  }
  return one_of(flags);
}

}  // namespace geoshard
