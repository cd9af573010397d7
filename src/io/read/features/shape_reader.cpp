#include "io/read/features/shape_reader.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geometry/building.hpp"
#include "geoshard/error.hpp"

namespace geoshard {

ShapeReader::ShapeReader(const TableSchema& schema, const FeatureLayout& layout,
                         const std::string& wanted_crs, bool overrides, const ShapeRules& rules)
    : decimal_mark_(schema.decimal_mark) {
  if (layout.geometry) {
    field_.emplace(layout.unlabelled_crs, wanted_crs, overrides, rules);
    return;
  }
  conversion_.emplace(layout.crs, wanted_crs, rules);
  coordinates_ = layout.coordinates;
  has_hemispheres_ = coordinates_.lon_side.changes_value() || coordinates_.lat_side.changes_value();
  in_degrees_ = is_in_degrees(layout.crs);
  is_ais_ = is_of_ais(schema);
}

std::vector<ColumnRequest> ShapeReader::columns_for(const FeatureLayout& layout) {
  if (layout.geometry) return {{*layout.geometry}};
  const CoordinateColumns& columns = layout.coordinates;
  std::vector<ColumnRequest> requests = {{columns.lon, ColumnRequest::Wish::number},
                                         {columns.lat, ColumnRequest::Wish::number}};
  for (const Hemisphere& side : {columns.lon_side, columns.lat_side}) {
    if (side.column) requests.push_back({*side.column});
  }
  return requests;
}

GeometryView ShapeReader::read_point(const Rows& rows, std::size_t row) {
  Point point{coordinate(rows.column(0), row), coordinate(rows.column(1), row)};
  if (std::isnan(point.x) || std::isnan(point.y)) return nothing();
  if (has_hemispheres_) point = with_signs(point, rows, row);
  if (in_degrees_) {
    // AIS for "not available". In other data 181 is a longitude.
    if (point.y == 91 || (point.x == 181 && is_ais_)) return nothing();
    if (std::abs(point.y) > 90 || std::abs(point.x) > 360) {
      throw Error(fmt::format("longitude {}, latitude {} is no place on Earth", point.x, point.y),
                  "if the columns are swapped, set --lon and --lat; if not in degrees, --crs");
    }
  }
  builder_.clear();
  return conversion_->apply(builder_.point(point), builder_);
}

Point ShapeReader::with_signs(Point point, const Rows& rows, std::size_t row) const {
  std::size_t next_column = 2;
  const auto with_sign = [&](const Hemisphere& side, double degrees) {
    const std::string_view letter = side.column ? rows.column(next_column++).text[row] : "";
    const std::optional<double> value = side.apply(degrees, letter);
    if (!value) throw Error(side.why_not(letter));
    return *value;
  };
  return {with_sign(coordinates_.lon_side, point.x), with_sign(coordinates_.lat_side, point.y)};
}

/// NaN if the row states none.
double ShapeReader::coordinate(const ColumnValues& column, std::size_t row) const {
  if (!column.numbers.empty()) {
    if (std::isinf(column.numbers[row])) throw Error("a coordinate is infinite");
    return column.numbers[row];
  }
  if (const auto number = parse_number(column.text[row], decimal_mark_)) return *number;
  if (states_nothing(column.text[row])) return std::nan("");
  throw Error("the coordinate " + excerpt(column.text[row]) + " is not a number");
}

}  // namespace geoshard
