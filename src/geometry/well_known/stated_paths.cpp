#include "geometry/well_known/stated_paths.hpp"

#include <fmt/format.h>

#include <cmath>

#include "geometry/well_known/arc.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

/// A few bytes of an arc become hundreds of points.
constexpr std::size_t most_arc_points = 10'000'000;

}  // namespace

std::vector<Point> StatedPaths::take_from(std::size_t first) {
  const std::span<const Point> last = builder_.open_points().subspan(first);
  std::vector<Point> taken(last.begin(), last.end());
  builder_.drop_last(taken.size());
  return taken;
}

void StatedPaths::divide_arcs(std::size_t first) {
  const std::vector<Point> stated = take_from(first);
  if (stated.empty()) return;
  if (stated.size() < 3 || stated.size() % 2 == 0) {
    throw Error("a circular string needs an odd number of points, and at least 3");
  }
  builder_.add(stated[0]);
  for (std::size_t end = 2; end < stated.size(); end += 2) {
    const std::vector<Point> arc = points_of_arc(stated[end - 2], stated[end - 1], stated[end]);
    if (arc.size() > 3) mendings_.divided_arcs = true;
    arc_points_ += arc.size();
    if (arc_points_ > most_arc_points) {
      throw Error(fmt::format("its arcs need more than the limit of {} points", most_arc_points));
    }
    for (const Point point : std::span(arc).subspan(1)) {
      if (!std::isfinite(point.x) || !std::isfinite(point.y)) throw Error("an arc is not finite");
      builder_.add(point);
    }
  }
}

void StatedPaths::join_piece(std::size_t first) {
  const std::span<const Point> path = builder_.open_points();
  if (first == 0 || first == path.size() || path[first - 1] != path[first]) return;
  const std::vector<Point> piece = take_from(first);
  for (const Point point : std::span(piece).subspan(1)) builder_.add(point);
}

void StatedPaths::close_ring() {
  const std::span<const Point> path = builder_.open_points();
  if (path.empty() || path.front() == path.back()) return;
  mendings_.closed_rings = true;
  builder_.add(path.front());
}

bool StatedPaths::end_path(Part::Kind kind) {
  if (position() == 0) return false;
  if (kind != Part::Kind::line) {
    close_ring();
    while (position() < 4) builder_.add(builder_.open_points().back());
  }
  builder_.end_part(kind);
  return true;
}

}  // namespace geoshard
