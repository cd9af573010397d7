#include "jobs/trips/places.hpp"

#include <cmath>

namespace geoshard::trips {
namespace {

// A corner is two coordinates in millionths of a degree, each made positive and given 30 bits.
constexpr int coordinate_bits = 30;
constexpr std::int64_t coordinate_limit = 400;
constexpr std::int64_t coordinate_offset = coordinate_limit * 1'000'000;

std::uint64_t pack_corner(double lon, double lat) {
  return ((to_millionths(lat) + coordinate_offset) << coordinate_bits) |
         (to_millionths(lon) + coordinate_offset);
}

Point unpack_corner(std::uint64_t corner) {
  const auto degrees = [](std::uint64_t bits) {
    return static_cast<double>(static_cast<std::int64_t>(bits) - coordinate_offset) / 1e6;
  };
  return {degrees(corner % (1U << coordinate_bits)), degrees(corner >> coordinate_bits)};
}

}  // namespace

Point Places::centre(Place place) const {
  const Box box = bounds(place);
  return {(box.min_x + box.max_x) / 2, (box.min_y + box.max_y) / 2};
}

GeometryView Places::shape(Place place, GeometryBuilder& builder) const {
  const Box box = bounds(place);
  builder.add({box.min_x, box.min_y});
  builder.add({box.max_x, box.min_y});
  builder.add({box.max_x, box.max_y});
  builder.add({box.min_x, box.max_y});
  builder.add({box.min_x, box.min_y});
  builder.end_part(Part::Kind::shell);
  return builder.finish(GeometryType::polygon);
}

std::optional<Route> Regions::route(Point from, Point to) const {
  const std::optional<Place> origin = find(from);
  const std::optional<Place> destination = origin ? find(to) : std::nullopt;
  if (!destination) return std::nullopt;
  return Route{*origin, *destination};
}

std::optional<Place> PrintedCells::place_of(const Box& bounds) {
  const Box allowed{-coordinate_limit, -90, coordinate_limit, 90};
  if (!allowed.contains(bounds.min_x, bounds.min_y) ||
      !allowed.contains(bounds.max_x, bounds.max_y) || bounds.width() < 0 || bounds.height() < 0) {
    return std::nullopt;
  }
  return Place{pack_corner(bounds.min_x, bounds.min_y), pack_corner(bounds.max_x, bounds.max_y)};
}

Box PrintedCells::bounds(Place place) const {
  const Point near = unpack_corner(place.number);
  const Point far = unpack_corner(place.far_corner);
  return {near.x, near.y, far.x, far.y};
}

// The shortest form ends in a half exactly when the value is the double nearest to that half, and
// one division of two exact numbers gives that double.
std::int64_t to_millionths(double value) {
  const double size = std::abs(value);
  const double below = std::floor(size * 1e6);
  const auto rounded = static_cast<std::int64_t>(below) + (size >= (below + 0.5) / 1e6 ? 1 : 0);
  return value < 0 ? -rounded : rounded;
}

}  // namespace geoshard::trips
