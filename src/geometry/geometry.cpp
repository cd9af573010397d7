#include "geometry/geometry.hpp"

#include <algorithm>
#include <string>

#include "geometry/indexes/box_tree.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

/// Each point may be a part, and the header counts parts in 29 bits.
constexpr std::size_t most_points = 500'000'000;

void check_part(Part::Kind kind, std::span<const Point> points) {
  if (kind == Part::Kind::point) return;
  if (kind == Part::Kind::line) {
    if (points.size() < 2) throw Error("a line has only one point");
  } else if (points.front() != points.back()) {
    throw Error("a ring is not closed: its last point differs from its first");
  } else if (points.size() < 4) {
    throw Error("a ring has fewer than 4 points");
  }
}

}  // namespace

std::span<Point> GeometryBuilder::open_points() {
  return std::span(points_).subspan(parts_.empty() ? 0 : parts_.back().end);
}

void GeometryBuilder::end_part(Part::Kind kind) {
  const std::span<const Point> points = open_points();
  if (points.empty()) return;
  check_part(kind, points);
  if (kind == Part::Kind::hole && (parts_.empty() || parts_.back().kind < Part::Kind::shell)) {
    throw Error("a polygon has a hole but no outer ring");
  }
  if (points_.size() > most_points) {
    throw Error("a geometry has more than " + std::to_string(most_points) + " points");
  }
  const auto end = static_cast<std::uint32_t>(points_.size());
  if (kind == Part::Kind::point) {
    for (std::uint32_t next = end - points.size() + 1; next < end; ++next) {
      parts_.push_back({kind, next});
    }
  }
  parts_.push_back({kind, end});
}

GeometryView GeometryBuilder::finish(GeometryType type) {
  GeometryView::Header header{};
  header.type = static_cast<std::uint32_t>(type);
  header.part_count = static_cast<std::uint32_t>(parts_.size());
  header.point_count = static_cast<std::uint32_t>(points_.size());
  const Box box = points_.empty() ? Box() : box_around(points_);

  const Bytes sections[] = {bytes_of(header), points_.size() > 1 ? bytes_of(box) : Bytes(),
                            bytes_of_all<Part>(parts_), bytes_of_all<Point>(points_)};
  std::size_t size = 0;
  for (const Bytes section : sections) size += section.size();
  if (block_.size() < size / 8) block_.resize(size / 8);
  char* const block = reinterpret_cast<char*>(block_.data());
  char* next = block;
  for (const Bytes section : sections) next = std::ranges::copy(section, next).out;
  clear();
  return GeometryView(block);
}

void GeometryBuilder::clear() {
  parts_.clear();
  points_.clear();
}

}  // namespace geoshard
