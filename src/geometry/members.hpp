#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "geometry/geometry.hpp"

namespace geoshard {

/// One point, line or polygon of a geometry.
struct Member {
  GeometryType type;
  std::size_t begin;  ///< Its first part.
  std::size_t end;    ///< One past its last part.
};

template <class Visit>
void for_each_member(GeometryView geometry, const Visit& visit) {
  const std::span<const Part> parts = geometry.parts();
  for (std::size_t begin = 0, end = 0; begin < parts.size(); begin = end) {
    end = begin + 1;
    while (end < parts.size() && parts[end].kind == Part::Kind::hole) ++end;
    const Part::Kind kind = parts[begin].kind;
    visit(Member{kind == Part::Kind::point  ? GeometryType::point
                 : kind == Part::Kind::line ? GeometryType::line_string
                                            : GeometryType::polygon,
                 begin, end});
  }
}

inline bool has_members(GeometryType type) { return type >= GeometryType::multi_point; }

/// Of a type without members.
inline GeometryType multi_of(GeometryType type) {
  return static_cast<GeometryType>(static_cast<int>(type) + 3);
}

/// The number of a part's first point.
inline std::uint32_t begin_of_part(GeometryView geometry, std::size_t part) {
  return part == 0 ? 0 : geometry.parts()[part - 1].end;
}

inline bool has_length(std::span<const Point> path) {
  return std::ranges::any_of(path, [&](Point point) { return point != path[0]; });
}

inline void add_part(GeometryBuilder& builder, std::span<const Point> points, Part::Kind kind) {
  for (const Point point : points) builder.add(point);
  builder.end_part(kind);
}

/// Copies the parts from `begin` up to `end`.
inline void add_parts(GeometryBuilder& builder, GeometryView geometry, std::size_t begin,
                      std::size_t end) {
  for (std::size_t part = begin; part < end; ++part) {
    add_part(builder, geometry.points_of(part), geometry.parts()[part].kind);
  }
}

}  // namespace geoshard
