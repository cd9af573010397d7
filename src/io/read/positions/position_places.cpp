#include "io/read/positions/position_places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/numbers/number.hpp"
#include "core/numbers/short_decimal.hpp"
#include "core/text.hpp"
#include "geometry/well_known/wkb.hpp"
#include "geoshard/error.hpp"
#include "io/read/block_box.hpp"

namespace geoshard {
namespace {

using Wish = ColumnRequest::Wish;

// How AIS says "not available".
constexpr double unknown_lon = 181;
constexpr double unknown_lat = 91;

bool are_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

double number_or_nan(std::string_view text, char decimal_mark) {
  return parse_number(text, decimal_mark).value_or(NAN);
}

/// A longitude beyond 180 as a western one, with the decimals that it was written with.
double as_western(double lon) { return std::round((lon - 360) * 1e12) / 1e12; }

/// With its sides between -180 and 180, where they were given from 0 to 360.
Box with_usual_longitudes(Box box) {
  if (box.max_x - box.min_x >= 360) return {-180, box.min_y, 180, box.max_y};
  for (double* side : {&box.min_x, &box.max_x}) {
    if (*side > 180) *side = as_western(*side);
    if (*side < -180) *side = -as_western(-*side);
  }
  return box;
}

/// A box whose west is east of its east spans the antimeridian.
bool is_within(const Box& box, Point place) {
  if (box.min_x <= box.max_x) return box.contains(place.x, place.y);
  return (place.x >= box.min_x || place.x <= box.max_x) && box.min_y <= place.y &&
         place.y <= box.max_y;
}

/// In a feed that counts longitudes up to 360, or comes near it, 181 is a place like any other. So
/// it is on a grid, whose first rows may all lie far from there.
bool takes_181_as_longitude(const TableSchema& schema, std::size_t lon_column) {
  const double least = is_of_ais(schema) ? 180 : 170;
  bool comes_near = false;
  bool is_grid = !is_of_ais(schema);
  for (const std::string& text : sample_values(schema, lon_column)) {
    const double lon = number_or_nan(text, schema.decimal_mark);
    if (lon < 0) return false;
    comes_near = comes_near || (lon > least && lon != unknown_lon);
    is_grid = is_grid && std::abs(std::remainder(lon, 0.025)) < 1e-9;
  }
  return comes_near || is_grid;
}

}  // namespace

bool is_null(const ColumnValues& column, std::size_t row) {
  return column.text.empty() ? std::isnan(column.numbers[row]) : states_nothing(column.text[row]);
}

std::optional<double> parse_packed_degrees(std::string_view text) {
  text = trim(text);
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(text.size(), whole.size() + 1));
  if (whole.empty() || whole.size() > 4 || !are_digits(whole) || !are_digits(fraction))
    return std::nullopt;

  const auto digit = [fraction](std::size_t i) {
    return i < fraction.size() ? fraction[i] - '0' : 0;
  };
  if (digit(0) > 5 || digit(2) > 5) return std::nullopt;
  const double minutes = (10 * digit(0)) + digit(1);
  double hundredths = 0;
  double scale = 1;
  for (std::size_t i = 2; i < std::clamp<std::size_t>(fraction.size(), 6, 16); ++i) {
    hundredths = (10 * hundredths) + digit(i);
    if (i >= 6) scale *= 10;
  }
  return sign * (static_cast<double>(*parse_integer(whole)) + (minutes / 60) +
                 (hundredths / scale / 360000));
}

PlaceReader::PlaceReader(const TableSchema& schema, const InputOptions& input,
                         const PositionRequest& request, const PositionColumns& columns,
                         std::vector<ColumnRequest>& requests, SkippedPositions& skipped)
    : request_(request),
      skipped_(skipped),
      bbox_(input.bbox),
      is_esri_(input.layout == "esri"),
      drops_zero_zero_(!request.planar && !input.keep_doubtful),
      decimal_mark_(schema.decimal_mark) {
  if (bbox_ && !request.planar) bbox_ = with_usual_longitudes(*bbox_);
  choose_crs(schema, input, columns);
  const auto ask = [&requests](std::size_t column, Wish wish) {
    requests.push_back({column, wish});
    return requests.size() - 1;
  };
  const auto axis = [&](std::size_t column, const Hemisphere& side) {
    return Axis{ask(column, Wish::number), side, side.column ? ask(*side.column, Wish::text) : 0};
  };
  if (const auto& coordinates = columns.coordinates) {
    lon_ = axis(coordinates->lon, coordinates->lon_side);
    lat_ = axis(coordinates->lat, coordinates->lat_side);
    is_181_a_longitude_ = takes_181_as_longitude(schema, coordinates->lon);
  } else {
    lon_.slot = ask(*columns.geometry, Wish::text);
    is_181_a_longitude_ = !is_of_ais(schema);
    // Points without times are a layer and no feed, and a layer may well have one at (0, 0).
    if (position_time_columns(schema, input).empty()) drops_zero_zero_ = false;
  }

  if (input.keep_doubtful || !is_of_movebank(schema)) return;
  // Movebank works `visible` out from the other two, and an export may have any of them.
  for (const std::string_view name :
       {"visible", "manuallymarkedoutlier", "algorithmmarkedoutlier"}) {
    const std::vector<std::size_t> found = columns_like(schema, {&name, 1});
    if (found.empty()) continue;
    marks_.push_back({ask(found[0], Wish::text), name != "visible"});
    if (!marks_.back().hides_if) break;
  }
}

void PlaceReader::choose_crs(const TableSchema& schema, const InputOptions& input,
                             const PositionColumns& columns) {
  // A format's system is that of its geometry column, and not of its attributes.
  const bool states_crs = input.crs.empty() && (columns.geometry || !schema.geometry_column);
  const std::string wanted_crs = request_.planar || is_esri_ ? "" : wgs84;
  crs_ = states_crs ? schema.crs : input.crs;
  if (columns.geometry) {
    // With edges, a track would be divided and cut, and so gain vertices.
    ShapeRules rules{.allow_ballpark = input.allow_ballpark};
    rules.has_edges = !input.step_s;
    are_points_in_wgs84_ = crs_.empty() || crs_ == wgs84 || is_same_crs(crs_, wgs84);
    geometry_field_.emplace(crs_, wanted_crs, wanted_crs.empty() || !input.crs.empty(), rules);
  } else {
    to_wgs84_ = Reprojection::between(crs_, wanted_crs, input.allow_ballpark);
    is_in_degrees_ = !to_wgs84_ || is_geographic(crs_);
  }
}

bool PlaceReader::passes_over(const RowBlock& block, const TableSchema& schema,
                              const PositionColumns& columns) {
  const bool is_as_stored = request_.planar || crs_.empty() || is_same_crs(crs_, wgs84);
  if (!bbox_ || is_esri_ || !is_as_stored ||
      !lies_outside(block, schema, columns.coordinates ? std::nullopt : columns.geometry,
                    columns.coordinates.value_or(CoordinateColumns()), *bbox_, !request_.planar)) {
    return false;
  }
  skipped_.outside_bbox += block.rows;
  return true;
}

bool PlaceReader::is_hidden(const Rows& rows, std::size_t row) const {
  return std::ranges::any_of(marks_, [&](const HidingMark& mark) {
    const std::string_view text = trim(rows.column(mark.slot).text[row]);
    const std::string_view initials = mark.hides_if ? "tT1" : "fF0";
    return !text.empty() && initials.find(text[0]) != std::string_view::npos;
  });
}

void PlaceReader::convert(const Rows& rows, std::span<double> lons, std::span<double> lats) const {
  if (is_esri_ || to_wgs84_ || bbox_ || request_.planar || lon_.side.changes_value() ||
      lat_.side.changes_value()) {
    std::ranges::fill(lons, NAN);
    return;
  }
  const auto convert_column = [&](std::size_t slot, std::span<double> into) {
    const ColumnValues& column = rows.column(slot);
    if (column.text.empty()) {
      std::ranges::copy(column.numbers, into.begin());
      return;
    }
    parse_short_decimals(column.text, decimal_mark_, into);
    for (std::size_t i = 0; i < into.size(); ++i) {
      if (std::isnan(into[i])) into[i] = number_or_nan(column.text[i], decimal_mark_);
    }
  };
  if (geometry_field_) {
    const std::vector<std::string_view>& fields = rows.column(lon_.slot).text;
    for (std::size_t row = 0; row < fields.size(); ++row) {
      Point place;
      lons[row] = are_points_in_wgs84_ && read_plain_wkb_point(fields[row], place) ? place.x : NAN;
      lats[row] = place.y;
    }
  } else {
    convert_column(lon_.slot, lons);
    convert_column(lat_.slot, lats);
  }
  for (std::size_t row = 0; !marks_.empty() && row < lons.size(); ++row) {
    if (is_hidden(rows, row)) lons[row] = NAN;
  }
}

inline std::optional<double> PlaceReader::coordinate(const ColumnValues& column,
                                                     std::size_t row) const {
  if (column.text.empty()) {
    return std::isfinite(column.numbers[row]) ? std::optional(column.numbers[row]) : std::nullopt;
  }
  if (is_esri_) return parse_packed_degrees(column.text[row]);
  const double value = number_or_nan(column.text[row], decimal_mark_);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

inline std::optional<Point> PlaceReader::coordinates_of(const Rows& rows, std::size_t row) {
  const ColumnValues& lons = rows.column(lon_.slot);
  const ColumnValues& lats = rows.column(lat_.slot);
  const std::optional<double> lon = coordinate(lons, row);
  const std::optional<double> lat = coordinate(lats, row);
  if (lon && lat) [[likely]] {
    const bool has_signs = !lon_.side.changes_value() && !lat_.side.changes_value();
    return has_signs ? Point{*lon, *lat} : with_signs(rows, row, {*lon, *lat});
  }

  const bool lon_is_bad = !lon && !is_null(lons, row);
  if (lon_is_bad || (!lat && !is_null(lats, row))) {
    const ColumnValues& bad = lon_is_bad ? lons : lats;
    rows.reject(row, fmt::format("{} {} is not {}", lon_is_bad ? "longitude" : "latitude",
                                 bad.text.empty() ? "infinity" : excerpt(bad.text[row]),
                                 is_esri_ ? "packed degrees, minutes and seconds" : "a number"));
  } else {
    ++skipped_.no_position;
  }
  return std::nullopt;
}

std::optional<Point> PlaceReader::with_signs(const Rows& rows, std::size_t row, Point place) const {
  for (const auto& [axis, degrees] : {std::pair(&lon_, &place.x), std::pair(&lat_, &place.y)}) {
    const std::string_view letter =
        axis->side.column ? rows.column(axis->side_slot).text[row] : std::string_view();
    const std::optional<double> with_sign = axis->side.apply(*degrees, letter);
    if (!with_sign) {
      rows.reject(row, axis->side.why_not(letter));
      return std::nullopt;
    }
    *degrees = *with_sign;
  }
  return place;
}

std::optional<GeometryView> PlaceReader::shape_of(const Rows& rows, std::size_t row) {
  try {
    const auto geometry = geometry_field_->read(rows.column(lon_.slot).text[row]);
    if (geometry && !geometry->empty()) return geometry;
    ++skipped_.no_position;
  } catch (const Error& error) {
    rows.reject(row, error.what(), error.hint());
  }
  return std::nullopt;
}

std::optional<Point> PlaceReader::point_of(const Rows& rows, std::size_t row) {
  const std::optional<GeometryView> geometry = shape_of(rows, row);
  if (!geometry) return std::nullopt;
  if (geometry->points().size() == 1) return geometry->points()[0];
  rows.reject(row, "the geometry is not a point",
              geometry->type() == GeometryType::line_string
                  ? "if it is a track, give the time between its vertices, as in --step 15s"
                  : "");
  return std::nullopt;
}

/// Receivers report it until they have a fix.
inline bool PlaceReader::is_zero_zero(Point place) {
  if (place.x != 0 || place.y != 0 || !drops_zero_zero_) return false;
  ++skipped_.at_zero_zero;
  return true;
}

PlaceReader::Verdict PlaceReader::bring_into_range(const Rows& rows, std::size_t row,
                                                   Point& place) {
  if (request_.planar) {
    const bool fits = std::abs(place.x) <= 1e9 && std::abs(place.y) <= 1e9;
    if (!fits) rows.reject(row, fmt::format("the place {}, {} is beyond 1e9", place.x, place.y));
    return fits ? Verdict::kept : Verdict::rejected;
  }
  if ((place.x == unknown_lon && !is_181_a_longitude_) || place.y == unknown_lat) {
    ++skipped_.no_position;
    return Verdict::counted;
  }
  const double limit = request_.latitude_limit;
  const bool is_longitude = place.x >= -180 && place.x <= 360;
  if (is_longitude && std::abs(place.y) <= limit) {
    place.x = as_western(place.x);
    return Verdict::kept;
  }
  rows.reject(row,
              is_longitude ? fmt::format("latitude {} is outside [-{}, {}]", place.y, limit, limit)
                           : fmt::format("longitude {} is outside [-180, 360]", place.x),
              "if the columns are swapped, give --lon and --lat; if they are not degrees, --crs");
  return Verdict::rejected;
}

inline PlaceReader::Verdict PlaceReader::judge(const Rows& rows, std::size_t row, Point& place) {
  if (is_in_degrees_ && is_zero_zero(place)) return Verdict::counted;
  if (to_wgs84_) {
    to_wgs84_->apply({&place, 1});
    if (is_zero_zero(place)) return Verdict::counted;
  }
  if (!(std::abs(place.x) <= 180 && std::abs(place.y) <= request_.latitude_limit)) {
    if (const Verdict verdict = bring_into_range(rows, row, place); verdict != Verdict::kept)
      return verdict;
  }
  if (!bbox_ || is_within(*bbox_, place)) return Verdict::kept;
  ++skipped_.outside_bbox;
  return Verdict::counted;
}

std::optional<Point> PlaceReader::read(const Rows& rows, std::size_t row) {
  if (!marks_.empty() && is_hidden(rows, row)) {
    ++skipped_.not_visible;
    return std::nullopt;
  }
  std::optional<Point> place = geometry_field_ ? point_of(rows, row) : coordinates_of(rows, row);
  return place && judge(rows, row, *place) == Verdict::kept ? place : std::nullopt;
}

std::span<const Point> PlaceReader::read_track(const Rows& rows, std::size_t row) {
  const std::optional<GeometryView> line = shape_of(rows, row);
  if (!line) return {};
  if (line->parts().size() != 1 || line->parts()[0].kind >= Part::Kind::shell) {
    rows.reject(row, "the geometry is not one line");
    return {};
  }
  track_.assign(line->points().begin(), line->points().end());
  for (Point& vertex : track_) {
    const Verdict verdict = judge(rows, row, vertex);
    if (verdict == Verdict::rejected) return {};
    if (verdict == Verdict::counted) vertex.x = NAN;
  }
  return track_;
}

}  // namespace geoshard
