#include "web/reread/implied_shape.hpp"

#include <algorithm>

#include "core/numbers/number.hpp"
#include "geometry/building.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "jobs/hexbin/outline.hpp"

namespace geoshard::web {

std::optional<ImpliedShape> ImpliedShape::of(std::span<const Column> columns, bool takes_points) {
  const std::pair<Kind, std::vector<std::string_view>> spellings[] = {
      {Kind::hexagon, {"cell", "level", "count"}},
      {Kind::line, {"start_lon", "start_lat", "end_lon", "end_lat"}},
      {Kind::line, {"first_start_lon", "first_start_lat", "first_end_lon", "first_end_lat"}},
      {Kind::line, {"origin_lon", "origin_lat", "destination_lon", "destination_lat"}},
      {Kind::box, {"origin_left", "origin_bottom", "origin_right", "origin_top"}},
      {Kind::point, {"lon", "lat"}}};
  for (const auto& [kind, names] : spellings) {
    std::vector<std::size_t> places;
    places.reserve(names.size());
    for (const std::string_view name : names)
      places.push_back(std::ranges::find(columns, name, &Column::name) - columns.begin());
    if (std::ranges::count(places, columns.size()) == 0 && (kind != Kind::point || takes_points))
      return ImpliedShape(kind, std::move(places));
  }
  return std::nullopt;
}

Value ImpliedShape::hexagon(std::string_view code) {
  // A GeoHex code starts with letters.
  if (!grid_)
    grid_ = hexbin::make_grid(code.starts_with('8') && code.size() == 15 ? "h3" : "geohex");
  const std::optional<hexbin::Cell> cell = grid_->parse(code);
  if (!cell) return {};
  grid_->find_corners(*cell, points_, hexbin::precision_on_map);
  return hexbin::outline(points_, builder_);
}

Value ImpliedShape::in(std::span<const Value> row) {
  const auto text = [&](std::size_t i) {
    const Bytes* const field = std::get_if<Bytes>(&row[columns_[i]]);
    return field != nullptr ? *field : Bytes();
  };
  if (kind_ == Kind::hexagon) return hexagon(text(0));
  points_.clear();
  for (std::size_t i = 0; i < columns_.size(); i += 2) {
    const std::optional<double> x = parse_number(text(i));
    const std::optional<double> y = parse_number(text(i + 1));
    if (!x || !y) return {};
    points_.push_back({*x, *y});
  }
  if (kind_ == Kind::point) return builder_.point(points_[0]);
  if (kind_ == Kind::line) {
    const GeometryView line = line_of(points_, builder_);
    return can_be_degrees(line.box()) ? cut_at_antimeridian(line, LongEdges::shortest, builder_)
                                      : line;
  }
  const double east = points_[1].x + (points_[1].x < points_[0].x ? 360 : 0);
  const GeometryView box = rectangle_of({points_[0].x, points_[0].y, east, points_[1].y}, builder_);
  return can_be_degrees(box.box()) ? cut_at_antimeridian(box, LongEdges::straight, builder_) : box;
}

}  // namespace geoshard::web
