#include "movement/zones/zones.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <unordered_map>
#include <utility>

#include "core/plain_id.hpp"
#include "core/require.hpp"
#include "geometry/building.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/crs.hpp"
#include "geometry/measure.hpp"
#include "geometry/members.hpp"
#include "geometry/validity.hpp"
#include "geoshard/error.hpp"
#include "movement/zones/margin.hpp"

namespace geoshard {
namespace {

bool is_area(GeometryView shape) {
  return std::ranges::all_of(shape.parts(),
                             [](const Part& part) { return part.kind >= Part::Kind::shell; });
}

/// Collective.
SpreadLayer read_spread(Job& job, Input input, FeatureRequest request, bool keeps_datum) {
  const FeatureSource source(std::move(input));
  request.crs = keeps_datum && is_in_degrees(source.layout.crs) ? source.layout.crs : wgs84;
  SpreadLayer layer(job, source, request);
  if (layer.global_bytes() == 0) {
    throw Error(source.input->options().paths.front() + ": holds no geometry for --" +
                source.input->role());
  }
  return layer;
}

struct Outline {
  double area = 0;
  Point centroid;
};

Outline outline_of(std::span<const Point> ring) {
  const Point base = ring.front();
  double twice_area = 0;
  Point moment;
  for (std::size_t i = 2; i < ring.size(); ++i) {
    const Point a{ring[i - 1].x - base.x, ring[i - 1].y - base.y};
    const Point b{ring[i].x - base.x, ring[i].y - base.y};
    const double cross = (a.x * b.y) - (a.y * b.x);
    twice_area += cross;
    moment = {moment.x + ((a.x + b.x) * cross), moment.y + ((a.y + b.y) * cross)};
  }
  if (twice_area == 0) return {0, base};
  return {std::abs(twice_area) / 2,
          {base.x + (moment.x / (3 * twice_area)), base.y + (moment.y / (3 * twice_area))}};
}

GeometryView all_of(std::span<const GeometryView> members, GeometryBuilder& builder) {
  if (members.size() == 1) return members.front();
  for (const GeometryView member : members) add_parts(member, builder, std::identity());
  const int dimension = dimension_of(members.front());
  const bool is_uniform = std::ranges::all_of(members, [dimension](GeometryView member) {
    return member.type() != GeometryType::collection && dimension_of(member) == dimension;
  });
  return builder.finish(is_uniform ? multi_of(static_cast<GeometryType>(dimension + 1))
                                   : GeometryType::collection);
}

}  // namespace

std::optional<std::size_t> first_covering_on_globe(const ZoneIndex& zones, Point point) {
  if (std::abs(point.x) > 180) point.x = longitude_on_map(point.x);
  const std::optional<std::size_t> here = zones.first_covering(point);
  if (std::abs(point.x) < 180) return here;
  const std::optional<std::size_t> across = zones.first_covering({-point.x, point.y});
  if (here && across) return std::min(here, across);
  return here ? here : across;
}

Zones::Zones(Layer layer, FunctionRef<std::string_view(const Layer::Row&)> name_of, double margin_m)
    : layer_(std::move(layer)),
      in_degrees_(is_in_degrees(layer_.crs)),
      margin_m_(margin_m),
      index_(shapes_of(layer_.rows)) {
  std::unordered_map<std::string, std::size_t> numbers;
  for (const Layer::Row& row : layer_.rows) {
    const auto [entry, is_new] = numbers.emplace(name_of(row), zones_.size());
    if (is_new) zones_.push_back({.name = entry->first});
    zones_[entry->second].members.push_back(row.geometry());
    zone_of_row_.push_back(entry->second);
  }
}

const Zones::Measures& Zones::measures_of(std::size_t zone) const {
  std::optional<Measures>& known = zones_[zone].measures;
  if (known) return *known;
  GeometryBuilder scratch;
  GeometryView polygons = all_of(zones_[zone].members, scratch);
  const Box box = in_degrees_ ? box_on_globe(polygons) : polygons.box();
  const bool spans_antimeridian = in_degrees_ && box.max_x > 180;
  if (spans_antimeridian) polygons = half_turned(polygons, scratch);
  const Box whole = polygons.box();
  Outline largest{-1, {(whole.min_x + whole.max_x) / 2, (whole.min_y + whole.max_y) / 2}};
  for (std::size_t part = 0; part < polygons.parts().size(); ++part) {
    if (polygons.parts()[part].kind != Part::Kind::shell) continue;
    const Outline outline = outline_of(polygons.points_of(part));
    if (outline.area > largest.area) largest = outline;
  }
  if (spans_antimeridian) largest.centroid.x = longitude_on_map(largest.centroid.x + 180);
  known = {box, largest.centroid};
  return *known;
}

GeometryView Zones::shape(std::size_t zone) const {
  const Zone& own = zones_[zone];
  if (!own.whole) own.whole = united(own.members, own.builder);
  return *own.whole;
}

std::optional<std::size_t> Zones::nearest_row(Point point) const {
  return nearest_zone(index_, {longitude_on_map(point.x), point.y}, margin_m_);
}

GeometryView united(std::span<const GeometryView> members, GeometryBuilder& builder) {
  const GeometryView whole = all_of(members, builder);
  return members.size() > 1 && invalidity_of(whole) ? repair(whole, builder) : whole;
}

Layer read_in_degrees(Job& job, Input input, FeatureRequest request, bool keeps_datum) {
  return read_spread(job, std::move(input), std::move(request), keeps_datum).gather();
}

SpreadLayer read_zone_rows(Job& job, const InputOptions& input, const ZoneRequest& request) {
  FeatureRequest features;
  if (!request.name_column.empty()) features.kept.emplace_back(request.name_column);
  SpreadLayer layer =
      read_spread(job, Input(job, input, request.role), features, request.keeps_datum);
  if (request.margin_m > 0) return layer;
  layer.for_each([&](const Layer::Row& row) {
    if (is_area(row.geometry())) return;
    throw Error(fmt::format("{}: feature {} is not a polygon", input.paths.front(), row.number + 1),
                "--" + request.role +
                    " takes a layer of polygons; --zone-margin makes zones of points and lines");
  });
  return layer;
}

std::string_view zone_name(const Layer::Row& row) {
  return row.kept.empty() ? std::string_view(row.id) : plain_id(row.kept.front());
}

Zones read_zones(Job& job, const InputOptions& input, const ZoneRequest& request) {
  return {read_zone_rows(job, input, request).gather(),
          [](const Layer::Row& row) { return zone_name(row); }, request.margin_m};
}

void check_zone_options(const std::string& flag, const InputOptions& input, double margin_m) {
  require_between("--zone-margin", margin_m, 0, widest_margin_m, "metres");
  if (!input.paths.empty()) return;
  require(input.crs.empty() && input.layer.empty(),
          fmt::format("--{0}-crs and --{0}-layer have no effect without --{0}", flag));
  require(margin_m == 0, "--zone-margin has no effect without --" + flag);
}

}  // namespace geoshard
