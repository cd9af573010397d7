#include "geometry/globe/antimeridian.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "geometry/building.hpp"
#include "geometry/indexes/box_tree.hpp"
#include "geometry/indexes/zone_index.hpp"
#include "geometry/members.hpp"
#include "geometry/orientation.hpp"
#include "geometry/validity.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

/// Files hold 180.00000000000006 for 180.
constexpr double rounding = 1e-9;

using Path = std::vector<Point>;

bool is_long(double dx) { return std::abs(dx) > 180 && std::abs(dx) < 360 - (2 * rounding); }
bool lies_on_seam(Point point) { return std::abs(point.x) == 180; }

bool goes_round(double dx, LongEdges rule) {
  if (rule == LongEdges::shortest) return std::abs(dx) > 180;
  return rule != LongEdges::straight && is_long(dx);
}

bool needs_cut(GeometryView geometry, const Member& member, LongEdges rule) {
  for (std::size_t part = member.begin; part < member.end; ++part) {
    const std::span<const Point> path = geometry.points_of(part);
    double previous = path[0].x;
    for (const Point point : path) {
      const double dx = point.x - std::exchange(previous, point.x);
      if (std::abs(point.x) > 180 || is_long(dx) || goes_round(dx, rule)) return true;
    }
  }
  return false;
}

void refuse_wide_rectangle(std::span<const Point> ring) {
  const Box box = box_around(ring);
  if (!is_long(box.width())) return;
  for (std::size_t i = 1; i < ring.size(); ++i) {
    if (ring[i].x != box.min_x && ring[i].x != box.max_x) return;
    if (ring[i].x != ring[i - 1].x && ring[i].y != ring[i - 1].y) return;
  }
  throw Error(
      fmt::format("the rectangle between the longitudes {} and {} may cross the "
                  "antimeridian or span the other {:g} degrees",
                  box.min_x, box.max_x, box.width()),
      "--long-edges wrap takes the short way round, and --long-edges straight the long one");
}

/// A point of the map, and how many turns to the east of the map its path has come.
struct Located {
  Point point;
  int turn = 0;
};

/// Cuts a path into arcs that lie within the map.
class Splitter {
 public:
  /// The arcs of a ring end wherever it meets the seam, and its edges along the seam are left out.
  Splitter(std::span<const Point> path, bool is_ring, LongEdges rule) : is_ring_(is_ring) {
    int wraps = 0;
    Located from = locate(path[0], 0);
    for (std::size_t i = 1; i < path.size(); ++i) {
      const double dx = path[i].x - path[i - 1].x;
      if (goes_round(dx, rule)) wraps -= static_cast<int>(std::round(dx / 360));
      const Located to = locate(path[i], wraps);
      add_edge(std::exchange(from, to), to);
    }
    if (is_ring && arcs.size() > 1 && !lies_on_seam(arcs.front().front())) {
      arcs.back().insert(arcs.back().end(), arcs.front().begin() + 1, arcs.front().end());
      arcs.erase(arcs.begin());
    }
  }

  std::vector<Path> arcs;
  bool is_whole = true;  ///< The arcs follow each other without a gap.

 private:
  static Located locate(Point point, int wraps) {
    const double lon = longitude_on_map(point.x);
    return {{lon, point.y}, wraps + static_cast<int>(std::round((point.x - lon) / 360))};
  }

  void add_edge(Located from, Located to) {
    const bool eastwards = from.turn < to.turn;
    Located& west = eastwards ? from : to;
    Located& east = eastwards ? to : from;
    if (west.turn < east.turn && west.point.x == 180) west = {{-180, west.point.y}, west.turn + 1};
    if (west.turn < east.turn && east.point.x == -180) east = {{180, east.point.y}, east.turn - 1};

    // Crossings are measured from the west, so that neighbours get the same ones for a shared edge.
    const int crossings = east.turn - west.turn;
    const double to_seam = 180 - west.point.x;
    const double span = to_seam + (east.point.x + 180) + (360 * (crossings - 1));
    const double exit = eastwards ? 180 : -180;
    Point start = from.point;
    for (int i = 0; i < crossings; ++i) {
      const double share = (to_seam + (360 * (eastwards ? i : crossings - 1 - i))) / span;
      const double lat = west.point.y + ((east.point.y - west.point.y) * share);
      add_piece(start, {exit, lat});
      start = {-exit, lat};
    }
    add_piece(start, to.point);
  }

  void add_piece(Point from, Point to) {
    if (from == to) return;
    if (is_ring_ && from.x == to.x && lies_on_seam(from)) {
      is_whole = false;
      return;
    }
    const bool continues = !arcs.empty() && arcs.back().back() == from;
    is_whole = is_whole && (continues || arcs.empty());
    if (!continues || (is_ring_ && lies_on_seam(from))) arcs.push_back({from});
    arcs.back().push_back(to);
  }

  bool is_ring_;
};

/// Whether a ring round the poles' axis keeps to the south on the whole.
bool is_southern(const std::vector<Path>& arcs) {
  double sweep = 0;
  double moment = 0;
  for (const Path& arc : arcs) {
    for (std::size_t i = 1; i < arc.size(); ++i) {
      sweep += arc[i].x - arc[i - 1].x;
      moment += (arc[i].x - arc[i - 1].x) * (arc[i].y + arc[i - 1].y);
    }
  }
  return sweep * moment < 0;
}

/// Where an arc meets the seam.
struct ArcEnd {
  Point at;
  Point inwards;
  std::size_t number;  ///< Twice the arc's, and one more for its last point.
};

/// Up the east side of the map and down the west side.
bool comes_before(const ArcEnd& a, const ArcEnd& b) {
  if (a.at.x != b.at.x) return a.at.x > b.at.x;
  if (a.at.y != b.at.y) return (a.at.y < b.at.y) == (a.at.x > 0);
  return orientation(a.at, a.inwards, b.inwards) < 0;
}

/// Closes arcs along the map's border, of which every other stretch between two of their ends lies
/// inside. That needs no direction of the rings, which files do not keep to.
std::vector<Path> rings_of(const std::vector<Path>& arcs, bool southern) {
  std::vector<ArcEnd> ends;
  for (const Path& arc : arcs) {
    ends.push_back({arc.front(), arc[1], ends.size()});
    ends.push_back({arc.back(), arc[arc.size() - 2], ends.size()});
  }
  std::ranges::stable_sort(ends, comes_before);
  const auto eastern = std::ranges::count_if(ends, [](const ArcEnd& end) { return end.at.x > 0; });
  if (eastern % 2 != 0 && southern) std::ranges::rotate(ends, ends.begin() + 1);
  std::vector<std::size_t> partners(ends.size());
  for (std::size_t i = 0; i < ends.size(); ++i) partners[ends[i].number] = ends[i ^ 1].number;

  std::vector<Path> rings;
  std::vector<bool> is_used(arcs.size());
  for (std::size_t first = 0; first < arcs.size(); ++first) {
    Path ring;
    for (std::size_t end = 2 * first; !is_used[end / 2]; end = partners[end ^ 1]) {
      is_used[end / 2] = true;
      const Path& arc = arcs[end / 2];
      if (end % 2 == 0) {
        ring.insert(ring.end(), arc.begin(), arc.end());
      } else {
        ring.insert(ring.end(), arc.rbegin(), arc.rend());
      }
      const std::size_t next = partners[end ^ 1];
      const double side = (next % 2 == 0 ? arcs[next / 2].front() : arcs[next / 2].back()).x;
      const double pole = southern ? -90 : 90;
      if (side != ring.back().x) ring.insert(ring.end(), {{-side, pole}, {side, pole}});
    }
    if (ring.empty()) continue;
    ring.push_back(ring.front());
    ring.erase(std::unique(ring.begin(), ring.end()), ring.end());
    if (ring.size() >= 4) rings.push_back(std::move(ring));
  }
  return rings;
}

class Cutter {
 public:
  Cutter(GeometryView geometry, LongEdges rule, GeometryBuilder& builder)
      : geometry_(geometry), rule_(rule), builder_(builder) {}

  GeometryView cut() {
    builder_.clear();
    for_each_member(geometry_, [&](const Member& member) {
      if (!needs_cut(geometry_, member, rule_)) {
        for (std::size_t part = member.begin; part < member.end; ++part) {
          add(geometry_.parts()[part].kind, geometry_.points_of(part));
        }
      } else if (member.type == GeometryType::polygon) {
        cut_polygon(member);
      } else {
        cut_point_or_line(member.begin);
      }
    });
    const GeometryType type = geometry_.type();
    return builder_.finish(members_ > 1 && !has_members(type) ? multi_of(type) : type);
  }

 private:
  /// Halves the long edges that remain, so that no reader takes them the other way round.
  void add(Part::Kind kind, std::span<const Point> path) {
    Point previous = path[0];
    for (const Point point : path) {
      if (is_long(point.x - previous.x)) {
        builder_.add({(previous.x + point.x) / 2, (previous.y + point.y) / 2});
      }
      builder_.add(previous = point);
    }
    builder_.end_part(kind);
    if (kind != Part::Kind::hole) ++members_;
  }

  /// For a part that has no extent to cut.
  void add_moved(std::size_t part) {
    const std::span<const Point> stated = geometry_.points_of(part);
    Path path;
    const double lon = longitude_on_map(stated[0].x);
    for (const Point point : stated) path.push_back({lon, point.y});
    add(geometry_.parts()[part].kind, path);
  }

  void cut_point_or_line(std::size_t part) {
    const Splitter split(geometry_.points_of(part), false, rule_);
    for (const Path& arc : split.arcs) add(Part::Kind::line, arc);
    if (split.arcs.empty()) add_moved(part);
  }

  /// The ring of a path's arcs, if they make one by themselves.
  static std::optional<Path> whole_ring(const Splitter& split) {
    if (!split.is_whole || split.arcs.empty()) return std::nullopt;
    Path ring{split.arcs.front().front()};
    for (const Path& arc : split.arcs) {
      if (arc.front() != ring.back()) return std::nullopt;
      ring.insert(ring.end(), arc.begin() + 1, arc.end());
    }
    if (ring.front() != ring.back()) return std::nullopt;
    if (ring.size() < 4) ring.resize(4, ring.front());
    return ring;
  }

  void cut_polygon(const Member& member) {
    std::vector<Path> arcs;
    std::vector<Path> shells;
    std::vector<Path> holes;
    bool southern = false;
    for (std::size_t part = member.begin; part < member.end; ++part) {
      if (rule_ == LongEdges::unsettled) refuse_wide_rectangle(geometry_.points_of(part));
      Splitter split(geometry_.points_of(part), true, rule_);
      if (part == member.begin) southern = is_southern(split.arcs);
      if (std::optional<Path> ring = whole_ring(split)) {
        (part == member.begin ? shells : holes).push_back(std::move(*ring));
      } else {
        std::ranges::move(split.arcs, std::back_inserter(arcs));
      }
    }
    std::ranges::move(rings_of(arcs, southern),
                      std::back_inserter(shells.empty() ? shells : holes));
    if (shells.empty()) return add_moved(member.begin);

    const std::vector<std::vector<const Path*>> holes_by_shell = assign(holes, shells);
    for (std::size_t shell = 0; shell < shells.size(); ++shell) {
      add(Part::Kind::shell, shells[shell]);
      for (const Path* hole : holes_by_shell[shell]) add(Part::Kind::hole, *hole);
    }
  }

  static std::vector<std::vector<const Path*>> assign(const std::vector<Path>& holes,
                                                      const std::vector<Path>& shells) {
    std::vector<std::vector<const Path*>> holes_by_shell(shells.size());
    if (holes.empty()) return holes_by_shell;
    std::deque<GeometryBuilder> builders;
    std::vector<GeometryView> areas;
    for (const Path& shell : shells) {
      GeometryBuilder& builder = builders.emplace_back();
      for (const Point point : shell) builder.add(point);
      builder.end_part(Part::Kind::shell);
      areas.push_back(builder.finish(GeometryType::polygon));
    }
    const ZoneIndex index(areas);
    for (const Path& hole : holes) {
      const Point on_hole{(hole[0].x + hole[1].x) / 2, (hole[0].y + hole[1].y) / 2};
      holes_by_shell[index.first_covering(on_hole).value_or(0)].push_back(&hole);
    }
    return holes_by_shell;
  }

  GeometryView geometry_;
  LongEdges rule_;
  GeometryBuilder& builder_;
  std::size_t members_ = 0;
};

}  // namespace

LongEdges long_edges_named(std::string_view name) {
  if (name.empty()) return LongEdges::unsettled;
  if (name == "wrap") return LongEdges::wrap;
  if (name == "straight") return LongEdges::straight;
  throw UsageError("unknown --long-edges " + excerpt(name), "choose wrap or straight");
}

double longitude_on_map(double lon) {
  if (std::abs(lon) > 180 + rounding) lon = std::remainder(lon, 360);
  return std::abs(lon) >= 180 - rounding ? std::copysign(180, lon) : lon;
}

GeometryView cut_at_antimeridian(GeometryView geometry, LongEdges rule, GeometryBuilder& builder) {
  if (geometry.empty() || !may_leave_map(geometry.box())) return geometry;
  bool is_needed = false;
  for_each_member(geometry, [&](const Member& member) {
    is_needed = is_needed || needs_cut(geometry, member, rule);
  });
  return is_needed ? Cutter(geometry, rule, builder).cut() : geometry;
}

bool is_valid_uncut(GeometryView geometry, LongEdges rule) {
  GeometryBuilder builder;
  const double origin = geometry.points()[0].x;
  for (std::size_t part = 0; part < geometry.parts().size(); ++part) {
    const std::span<const Point> path = geometry.points_of(part);
    double previous = origin;
    double shift = 0;
    for (const Point point : path) {
      const double dx = point.x - std::exchange(previous, point.x);
      if (goes_round(dx, rule)) shift -= 360 * std::round(dx / 360);
      builder.add({point.x + shift, point.y});
    }
    const Part::Kind kind = geometry.parts()[part].kind;
    const std::span<const Point> drawn = builder.open_points();
    if (kind >= Part::Kind::shell && drawn.front() != drawn.back()) return false;
    builder.end_part(kind);
  }
  return !invalidity_of(builder.finish(geometry.type()));
}

GeometryView half_turned(GeometryView geometry, GeometryBuilder& builder) {
  const auto turn = [](Point point) { return Point{point.x + 180, point.y}; };
  const GeometryView pieces =
      cut_at_antimeridian(copy_of(geometry, builder, turn), LongEdges::straight, builder);
  // The union of the pieces has no edge where they adjoin.
  const bool may_adjoin = pieces.type() == GeometryType::multi_polygon;
  return may_adjoin && invalidity_of(pieces) ? repair(pieces, builder) : pieces;
}

double widest_edge(GeometryView geometry) {
  double widest = 0;
  for (std::size_t part = 0; part < geometry.parts().size(); ++part) {
    const std::span<const Point> path = geometry.points_of(part);
    for (std::size_t i = 1; i < path.size(); ++i) {
      const double width = std::abs(path[i].x - path[i - 1].x);
      if (width <= 180 || is_long(width)) widest = std::max(widest, width);
    }
  }
  return widest;
}

}  // namespace geoshard
