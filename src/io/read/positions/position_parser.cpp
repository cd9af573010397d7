#include "io/read/positions/position_parser.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/numbers/number.hpp"
#include "core/plain_id.hpp"
#include "core/require.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/read/columns/likely_columns.hpp"
#include "io/read/positions/false_ids.hpp"

namespace geoshard {
namespace {

using Wish = ColumnRequest::Wish;

/// Whether the field is surely an id as it stands. It has no branch that depends on the
/// digits, which would be mispredicted for each id that ends in 0.
[[gnu::always_inline]] inline bool is_plain(std::string_view field) {
  if (field.size() <= 4 ? field.size() < 2 || is_null_id(field) : field[field.size() - 3] == '+')
    return false;
  // Signed, so that a no-break space is less than a blank.
  const auto at = [field](std::size_t i) {
    return static_cast<int>(static_cast<signed char>(field[i]));
  };
  const int last = at(field.size() - 1);
  // Both ".0" and "00" have nothing above '0'.
  return at(0) > '#' && last > ' ' && std::max<int>(last, at(field.size() - 2)) > '0';
}

/// How many of the first `count` rows pass the test before one fails.
template <class Test>
std::size_t leading(std::size_t count, const Test& test) {
  std::size_t row = 0;
  while (row < count && test(row)) ++row;
  return row;
}

PositionColumns needed_columns(const TableSchema& schema, const InputOptions& input,
                               const PositionRequest& request) {
  PositionColumns columns = find_position_columns(schema, input);
  if (!request.id) columns.id.clear();
  if (!request.time) columns.time.clear();
  if (!request.trajectory) columns.trajectory.reset();
  if (!request.trajectory_column.empty()) {
    columns.trajectory = column_named(schema, request.trajectory_column, "--trajectory");
  }

  std::vector<std::string> roles;
  std::vector<std::string> flags;
  const auto require = [&](const char* role, const std::string& likely, const char* otherwise) {
    roles.emplace_back(role);
    flags.push_back(likely.empty() ? otherwise : likely);
  };
  const bool lacks_place = !columns.coordinates && !columns.geometry;
  const bool lacks_time = request.time && columns.time.empty() &&
                          !(request.takes_no_times && schema.likely.times.empty());
  if (request.id && columns.id.empty() && input.id.empty()) {
    const std::string likely = likely_id_flags(schema);
    require("the id", likely.empty() ? "" : likely + " (--id @file makes each file one object)",
            "--id (@file makes each file one object)");
  }
  if (lacks_time)
    require("the time", likely_time_flags(schema), "--time COLUMN or --time DATE,CLOCK");
  if (lacks_place) require("longitude and latitude", likely_place_flags(schema), "--lon and --lat");
  if (roles.empty() && input.step_s && !columns.geometry) {
    throw UsageError("--step is for a column of lines, but " + schema.path + " has coordinates",
                     "name the column with --geometry");
  }
  if (roles.empty()) return columns;
  throw Error(
      fmt::format("{}: cannot tell which columns hold {}", schema.path, fmt::join(roles, ", ")),
      fmt::format("give {}; {}", fmt::join(flags, ", and "), list_columns(schema)));
}

}  // namespace

PositionParser::PositionParser(const TableSchema& schema, const InputOptions& input,
                               const PositionRequest& request, SkippedPositions& skipped,
                               RepeatedHours& repeated_hours)
    : request_(request),
      skipped_(skipped),
      repeated_hours_(repeated_hours),
      is_esri_(input.layout == "esri"),
      decimal_mark_(schema.decimal_mark),
      path_(schema.path),
      columns_(needed_columns(schema, input, request)),
      places_(schema, input, request, columns_, requests_, skipped) {
  if (input.step_s) {
    require_between("--step", input.step_s, 1e-6, 86'400, "s");
    step_us_ = std::llround(*input.step_s * second_us);
  }
  if (!columns_.time.empty()) choose_clock(schema, input);
  std::vector<std::size_t> numbers;
  numbers.reserve(request.number_columns.size());
  for (const std::string& name : request.number_columns)
    numbers.push_back(column_named(schema, name, "this job"));
  time_ = add_requests(columns_.time, columns_.time.size() == 1 ? Wish::time : Wish::text);
  const bool only_orders_by_id = !request.id && settles_repeated_hours_;
  id_ = add_requests(only_orders_by_id ? find_position_columns(schema, input).id : columns_.id,
                     Wish::text);
  if (columns_.trajectory) trajectory_ = add_requests({*columns_.trajectory}, Wish::text);
  kept_ = {requests_.size(), request.kept.size()};
  for (const KeptColumn& column : request.kept) requests_.push_back(column.request(schema));
  numbers_ = add_requests(numbers, Wish::number);
  batch_.kept.resize(kept_.count);
  batch_.numbers.resize(numbers_.count);
  batch_.path = path_;
}

void PositionParser::choose_clock(const TableSchema& schema, const InputOptions& input) {
  time_parser_ = is_esri_ ? TimeParser("iso", input_zone(input))
                          : time_parser_for(schema, columns_.time, input);
  time_joiner_ = TimeJoiner(schema, columns_.time);
  // Days and hours by the input's own clock are the same for both passes.
  const TimeZone& zone = time_parser_.zone();
  settles_repeated_hours_ = request_.id || (zone.has_rules() && zone != TimeZone(input.timezone));
  are_typed_times_of_clock_ =
      !schema.types.empty() && schema.types[columns_.time[0]] == ColumnType{ValueType::clock_time};
}

PositionParser::Slots PositionParser::add_requests(const std::vector<std::size_t>& columns,
                                                   Wish wish) {
  const Slots slots{requests_.size(), columns.size()};
  for (const std::size_t column : columns) requests_.push_back({column, wish});
  return slots;
}

void PositionParser::resize(std::size_t size) {
  batch_.lon.resize(size);
  batch_.lat.resize(size);
  if (request_.id) batch_.ids.resize(size);
  if (request_.time) batch_.times_us.resize(size);
  if (request_.trajectory) batch_.trajectories.resize(size);
  for (auto& column : batch_.kept) column.resize(size);
  for (auto& column : batch_.numbers) column.resize(size);
}

inline bool PositionParser::read_place(const Rows& rows, std::size_t row, std::size_t at) {
  const std::optional<Point> place = places_.read(rows, row);
  if (!place) return false;
  // Adding zero turns -0 into 0, so that equal places have equal bits.
  batch_.lon[at] = place->x + 0.0;
  batch_.lat[at] = place->y + 0.0;
  return true;
}

std::optional<std::int64_t> PositionParser::time_of_esri(std::string_view date,
                                                         std::string_view clock) const {
  if (date.size() != 6 || clock.size() != 6) return std::nullopt;
  const char* const century = date.substr(0, 2) >= "69" ? "19" : "20";
  const char iso[] = {century[0], century[1], date[0], date[1],  '-',      date[2],  date[3],
                      '-',        date[4],    date[5], 'T',      clock[0], clock[1], ':',
                      clock[2],   clock[3],   ':',     clock[4], clock[5]};
  return time_parser_.parse({iso, sizeof iso});
}

/// `clock` is the zone whose clock time the row states, if it does.
inline bool PositionParser::keeps_clock_time(const Rows& rows, std::size_t row, std::size_t at,
                                             const TimeZone* clock) {
  if (clock == nullptr || !settles_repeated_hours_) return true;
  const std::optional<Setback> setback = clock->setback_near(batch_.times_us[at]);
  if (!setback) return true;
  if (step_us_ > 0) {
    rows.reject(row, "the track starts at a time that occurs twice, as the clocks go back");
    return false;
  }
  if ((!request_.id || read_id(rows, row, at)) && read_extras(rows, row, at)) {
    repeated_hours_.add(batch_, at, id_of(rows, row), *setback);
  }
  return false;
}

inline bool PositionParser::read_time(const Rows& rows, std::size_t row, std::size_t at) {
  if (time_.count == 0) {
    ++skipped_.no_time;
    return false;
  }
  const ColumnValues& first = rows.column(time_.first);
  if (first.text.empty()) {
    batch_.times_us[at] = first.times_us[row];
    if (first.times_us[row] != ColumnValues::no_time) {
      return !are_typed_times_of_clock_ || keeps_clock_time(rows, row, at, &time_parser_.zone());
    }
    ++skipped_.no_time;
    return false;
  }
  const auto field = [&](std::size_t i) { return rows.column(time_.first + i).text[row]; };
  std::optional<std::int64_t> time_us;
  if (time_.count == 1) {
    time_us = time_parser_.parse(field(0));
  } else if (is_esri_) {
    time_us = time_of_esri(trim(field(0)), trim(field(1)));
  } else if (const auto text = time_joiner_.join(field)) {
    time_us = time_parser_.parse(*text);
  }
  if (time_us) [[likely]] {
    batch_.times_us[at] = *time_us;
    return keeps_clock_time(rows, row, at, time_parser_.latest_clock());
  }
  if (const auto text = time_joiner_.join(field)) {
    rows.reject(row,
                fmt::format("{} is not a time of the format {}", excerpt(*text),
                            is_esri_ ? "YYMMDD HHMMSS" : time_format()),
                "if the whole column is written so, give --time-format; a zone's abbreviation such "
                "as CEST needs that zone as --input-timezone");
  } else {
    ++skipped_.no_time;
  }
  return false;
}

/// The file's path if no column holds it.
std::string_view PositionParser::id_of(const Rows& rows, std::size_t row) {
  if (id_.count == 0) return path_;
  if (id_.count == 1) return plain_id(rows.column(id_.first).text[row]);
  std::string& joined = composite_ids_.emplace_back();
  for (std::size_t part = 0; part < id_.count; ++part) {
    append_id_part(joined, part, plain_id(rows.column(id_.first + part).text[row]));
  }
  return joined.size() < id_.count ? std::string_view() : joined;
}

inline bool PositionParser::read_id(const Rows& rows, std::size_t row, std::size_t at) {
  batch_.ids[at] = id_of(rows, row);
  const std::string_view id = batch_.ids[at];
  if (is_rounded_id(id)) {
    rows.reject(row, "a spreadsheet has rounded the id to " + std::string(id),
                "export the file again, with the ids as text");
    return false;
  }
  if (!id.empty() && !is_null_id(id)) return true;
  rows.reject(row, id.empty() ? "the id is empty" : "the id is " + std::string(id),
              "choose another column with --id");
  return false;
}

bool PositionParser::read_extras(const Rows& rows, std::size_t row, std::size_t at) {
  if (request_.trajectory) {
    batch_.trajectories[at] =
        trajectory_.count == 0 ? "1" : plain_id(rows.column(trajectory_.first).text[row]);
  }
  for (std::size_t i = 0; i < kept_.count; ++i)
    batch_.kept[i][at] = rows.column(kept_.first + i).text[row];
  for (std::size_t i = 0; i < numbers_.count; ++i) {
    const ColumnValues& column = rows.column(numbers_.first + i);
    double& value = batch_.numbers[i][at];
    value = column.text.empty() ? column.numbers[row]
                                : parse_number(column.text[row], decimal_mark_).value_or(NAN);
    if (std::isfinite(value) || is_null(column, row)) continue;
    rows.reject(row, fmt::format("{} in column {} is not a number",
                                 column.text.empty() ? "infinity" : excerpt(column.text[row]),
                                 excerpt(request_.number_columns[i])));
    return false;
  }
  return true;
}

/// Converts the whole column in a tight loop, into the batch at each row's own number. What is not
/// of the usual shapes, or needs more than converting, is marked for a closer look.
void PositionParser::convert_times(const Rows& rows) {
  if (time_.count != 1) {
    std::ranges::fill(batch_.times_us, TimeParser::unusual);
    return;
  }
  static_assert(ColumnValues::no_time == TimeParser::unusual);
  const ColumnValues& column = rows.column(time_.first);
  column.text.empty() ? void(batch_.times_us = column.times_us)
                      : time_parser_.parse_usual(column.text, batch_.times_us);
  const TimeZone& zone = time_parser_.zone();
  if (!settles_repeated_hours_ || !zone.has_rules()) return;
  for (std::int64_t& time_us : batch_.times_us) {
    if (time_us != TimeParser::unusual && zone.setback_near(time_us)) time_us = TimeParser::unusual;
  }
}

/// Reads what a track's fixes share into position `at`, and repeats it for each.
void PositionParser::add_track(const Rows& rows, std::size_t row) {
  const std::span<const Point> vertices = places_.read_track(rows, row);
  const std::size_t at = batch_.size();
  if (vertices.empty()) return;
  resize(at + 1);
  if ((request_.time && !read_time(rows, row, at)) || (request_.id && !read_id(rows, row, at)) ||
      !read_extras(rows, row, at)) {
    return resize(at);
  }
  const std::int64_t start_us = request_.time ? batch_.times_us[at] : 0;
  resize(at + vertices.size());
  std::size_t end = at;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    if (std::isnan(vertices[i].x)) continue;
    batch_.lon[end] = vertices[i].x + 0.0;
    batch_.lat[end] = vertices[i].y + 0.0;
    if (request_.time) batch_.times_us[end] = start_us + (static_cast<std::int64_t>(i) * step_us_);
    if (request_.id) batch_.ids[end] = batch_.ids[at];
    if (request_.trajectory) batch_.trajectories[end] = batch_.trajectories[at];
    for (auto& column : batch_.kept) column[end] = column[at];
    for (auto& column : batch_.numbers) column[end] = column[at];
    ++end;
  }
  resize(end);
}

const PositionBatch& PositionParser::parse(const Rows& rows) {
  composite_ids_.clear();
  batch_.source = rows.stretch();
  if (step_us_ > 0) {
    resize(0);
    for (std::size_t row = 0; row < rows.size(); ++row) add_track(rows, row);
    return batch_;
  }
  const bool has_extras = request_.trajectory || kept_.count + numbers_.count > 0;
  const std::size_t row_count = rows.size();
  resize(row_count);
  places_.convert(rows, batch_.lon, batch_.lat);
  convert_times(rows);

  const std::span lons(batch_.lon);
  const std::span lats(batch_.lat);
  const std::span times_us(batch_.times_us);
  const std::span ids(batch_.ids);
  const auto single_ids =
      id_.count == 1 ? std::span(rows.column(id_.first).text) : std::span<const std::string_view>();
  const double latitude_limit = request_.latitude_limit;
  // Most batches need nothing more, and a column at a time is the fastest way to tell.
  std::size_t at = has_extras || single_ids.size() < ids.size() ? 0 : row_count;
  at = leading(at, [&](std::size_t row) {
    return PlaceReader::is_usual(lons[row], lats[row], latitude_limit) && lons[row] != 0 &&
           lats[row] != 0;
  });
  if (!times_us.empty())
    at = leading(at, [&](std::size_t row) { return times_us[row] != TimeParser::unusual; });
  if (!ids.empty()) {
    at = leading(at, [&](std::size_t row) { return is_plain(single_ids[row]); });
    std::ranges::copy(single_ids.first(at), ids.begin());
  }
  for (std::size_t row = at; row < row_count; ++row) {
    if (PlaceReader::is_usual(lons[row], lats[row], latitude_limit)) {
      lons[at] = lons[row] + 0.0;
      lats[at] = lats[row] + 0.0;
    } else if (!read_place(rows, row, at)) {
      continue;
    }
    if (!times_us.empty()) {
      times_us[at] = times_us[row];
      if (times_us[at] == TimeParser::unusual && !read_time(rows, row, at)) continue;
    }
    if (!ids.empty()) {
      if (!single_ids.empty() && is_plain(single_ids[row])) [[likely]] {
        ids[at] = single_ids[row];
      } else if (!read_id(rows, row, at)) {
        continue;
      }
    }
    if (!has_extras || read_extras(rows, row, at)) ++at;
  }
  resize(at);
  return batch_;
}

}  // namespace geoshard
