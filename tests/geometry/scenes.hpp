#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "geometry/members.hpp"
#include "geometry/validity.hpp"
#include "geometry/well_known/wkt.hpp"

namespace geoshard::test {

/// A geometry that owns its block.
class Owned {
 public:
  explicit Owned(GeometryView geometry) : block_(geometry.bytes().size() / 8) {
    geometry.bytes().copy(reinterpret_cast<char*>(block_.data()), geometry.bytes().size());
  }

  GeometryView view() const { return GeometryView(reinterpret_cast<const char*>(block_.data())); }

  std::string wkt() const {
    std::string text;
    append_wkt(text, view());
    return text;
  }

 private:
  std::vector<std::uint64_t> block_;
};

inline Owned from_wkt(std::string_view text) {
  GeometryBuilder builder;
  return Owned(read_wkt(text, builder));
}

/// How many random cases to try: GEOSHARD_LATTICE_PAIRS=1000000 gives the long run.
inline std::uint64_t cases_wanted(std::uint64_t usual) {
  const char* const asked = std::getenv("GEOSHARD_LATTICE_PAIRS");
  return asked != nullptr ? std::stoull(asked) : usual;
}

/// Random cells of a square board, not yet joined.
inline Owned loose_cells(std::mt19937& random, int side) {
  GeometryBuilder builder;
  for (int cell = 0; cell < side * side; ++cell) {
    if (random() % 5 < 2) continue;
    const std::div_t at = std::div(cell, side);
    for (const auto& [x, y] : {std::pair(0, 0), {1, 0}, {1, 1}, {0, 1}, {0, 0}}) {
      builder.add({1.0 * (at.rem + x), 1.0 * (at.quot + y)});
    }
    builder.end_part(Part::Kind::shell);
  }
  return Owned(builder.finish(GeometryType::multi_polygon));
}

/// Joined, they have long rings, many parts and touching holes.
inline Owned random_cells(std::mt19937& random, int side) {
  GeometryBuilder builder;
  return Owned(repair(loose_cells(random, side).view(), builder));
}

/// Random geometries on a lattice so small that touches, overlaps and shared edges are the rule.
class Lattice {
 public:
  /// Every coordinate is a multiple of this.
  static constexpr double finest_step = 0.125;

  Lattice(std::uint32_t seed, int side, bool valid_only)
      : random_(seed), side_(side), valid_only_(valid_only) {}

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  /// Families of four, so that many pairs have much in common.
  std::vector<Owned> scene(std::size_t count) {
    std::vector<Owned> all;
    while (all.size() < count) {
      all.push_back(all.size() % 4 == 0 ? any() : relative_of(all.back().view()));
    }
    return all;
  }

  Owned any() {
    const int choice = below(8);
    return choice == 0 ? points() : choice < 4 ? lines() : area();
  }

  /// Of members that may overlap or adjoin, and now and then a line of no length.
  Owned collection() {
    const bool only_areas = below(3) == 0;
    std::vector<Owned> members;
    for (const std::size_t count = 2 + below(3); members.size() < count;) {
      members.push_back(only_areas                        ? area()
                        : members.empty() || below(3) > 0 ? any()
                                                          : relative_of(members.back().view()));
    }
    for (const Owned& member : members) {
      add_parts(builder_, member.view(), 0, member.view().parts().size());
    }
    if (below(8) == 0) add_part(builder_, std::vector(2, point()), Part::Kind::line);
    return Owned(builder_.finish(GeometryType::collection));
  }

  Owned area() {
    Paths paths;
    if (below(3) == 0) paths.push_back({Part::Kind::shell, rectangle({0, 0}, {side_, side_})});
    for (int tries = below(4) * (valid_only_ ? 8 : 1); tries > 0 || paths.empty(); --tries) {
      const bool hole = !paths.empty() && below(2) == 0;
      paths.push_back({hole ? Part::Kind::hole : Part::Kind::shell, ring()});
      if (!is_wanted(paths)) paths.pop_back();
    }
    return build(paths);
  }

  /// Made of the same paths, but cut, turned, refined or moved in places.
  Owned relative_of(GeometryView geometry) {
    if (geometry.parts()[0].kind == Part::Kind::point) return points();
    const bool as_lines = geometry.parts()[0].kind == Part::Kind::line || below(3) == 0;
    Paths paths;
    for (std::size_t part = 0; part < geometry.parts().size(); ++part) {
      if (below(5) == 0) continue;
      const std::span<const Point> points = geometry.points_of(part);
      Path path{as_lines ? Part::Kind::line : geometry.parts()[part].kind,
                varied({points.begin(), points.end()})};
      if (as_lines && path.points.size() > 2 && below(3) == 0) path.points.pop_back();
      if (paths.empty() && !as_lines) path.kind = Part::Kind::shell;
      paths.push_back(path);
    }
    return !paths.empty() && is_wanted(paths) ? build(paths) : any();
  }

 private:
  struct Path {
    Part::Kind kind;
    std::vector<Point> points;
  };
  using Paths = std::vector<Path>;

  Point point() { return {1.0 * below(side_ + 1), 1.0 * below(side_ + 1)}; }

  std::vector<Point> walk(int count) {
    std::vector<Point> points(count);
    for (Point& next : points) next = point();
    return points;
  }

  static std::vector<Point> rectangle(Point a, Point b) {
    return {a, {b.x, a.y}, b, {a.x, b.y}, a};
  }

  std::vector<Point> ring() {
    std::vector<Point> points = walk(3 + below(2) * below(4));
    if (below(4) == 0) return rectangle(points[0], points[1]);
    points.push_back(points[0]);
    return points;
  }

  std::vector<Point> varied(std::vector<Point> points) {
    const bool closed = points.front() == points.back();
    if (closed) {
      points.pop_back();
      std::ranges::rotate(points, points.begin() + below(points.size()));
    }
    if (below(3) == 0) points[below(points.size())] = point();
    if (closed) points.push_back(points[0]);
    if (below(2) == 0) std::ranges::reverse(points);
    for (int added = below(2) * below(12); added > 0; --added) {
      const auto at = points.begin() + 1 + below(points.size() - 1);
      const Point middle{(at[-1].x + at->x) / 2, (at[-1].y + at->y) / 2};
      const bool fits = std::fmod(middle.x, finest_step) + std::fmod(middle.y, finest_step) == 0;
      points.insert(at, fits ? middle : Point(*at));
    }
    return points;
  }

  Owned points() { return build({{Part::Kind::point, walk(1 + below(2) * below(5))}}); }

  Owned lines() {
    Paths paths;
    for (const std::size_t count = 1 + below(2) * below(4); paths.size() < count;) {
      paths.push_back({Part::Kind::line, below(5) == 0 ? ring() : walk(2 + below(3))});
      if (!is_wanted(paths)) paths.pop_back();
    }
    return build(paths);
  }

  Owned build(const Paths& paths) {
    std::size_t members = 0;
    for (const Path& path : paths) {
      for (const Point next : path.points) builder_.add(next);
      builder_.end_part(path.kind);
      if (path.kind == Part::Kind::point) members += path.points.size() - 1;
      if (path.kind != Part::Kind::hole) ++members;
    }
    if ((!valid_only_ || members == 1 || paths[0].kind < Part::Kind::shell) && below(20) == 0) {
      return Owned(builder_.finish(GeometryType::collection));
    }
    const int type = 1 + static_cast<int>(paths[0].kind) + (members > 1 ? 3 : 0);
    return Owned(builder_.finish(static_cast<GeometryType>(type)));
  }

  bool is_wanted(const Paths& paths) { return !valid_only_ || !invalidity_of(build(paths).view()); }

  std::mt19937 random_;
  double side_;
  bool valid_only_;
  GeometryBuilder builder_;
};

}  // namespace geoshard::test
