#include "io/read/block_box.hpp"

#include "geometry/globe/antimeridian.hpp"

namespace geoshard {
namespace {

std::optional<Box> box_of_points(const RowBlock& block, const CoordinateColumns& columns) {
  if (columns.lon_side.changes_value() || columns.lat_side.changes_value()) return std::nullopt;
  const std::optional<ValueRange> x = block.range_of(columns.lon);
  const std::optional<ValueRange> y = block.range_of(columns.lat);
  constexpr auto number = ValueRange::Kind::number;
  if (!x || !y || x->kind != number || y->kind != number) return std::nullopt;
  return Box{static_cast<double>(x->least), static_cast<double>(y->least),
             static_cast<double>(x->greatest), static_cast<double>(y->greatest)};
}

}  // namespace

bool lies_outside(const RowBlock& block, const TableSchema& schema,
                  std::optional<std::size_t> geometry, const CoordinateColumns& coordinates,
                  const Box& bbox, bool in_degrees) {
  if (geometry && (geometry != schema.geometry_column || schema.spherical_edges)) return false;
  const std::optional<Box> box = geometry ? block.box() : box_of_points(block, coordinates);
  if (!box || box->empty()) return false;
  if (!in_degrees) return !bbox.meets(*box);
  // A wider shape may go the other way round the globe, or round a pole, and so leave its box.
  const bool is_plain = box->min_x >= -180 && box->max_x <= 180 && box->min_y >= -90 &&
                        box->max_y <= 90 && (!geometry || box->width() <= 180);
  return is_plain && !meet_on_globe(*box, bbox);
}

}  // namespace geoshard
