#include "geometry/distance/edges.hpp"

#include <utility>

#include "geometry/indexes/box_tree.hpp"

namespace geoshard::distance {
namespace {

constexpr Space ground = {true};

/// An edge that sags less is as good as its chord.
constexpr double least_sag_m = 5e-5;

/// Along an edge of at most this many degrees, the distance has one minimum that matters.
constexpr double widest_piece = 0.5;

struct Vector {
  double x;
  double y;
  double z;
};

Vector between(const Site& from, const Site& to) {
  return {to.x - from.x, to.y - from.y, to.z - from.z};
}

double dot(const Vector& a, const Vector& b) { return (a.x * b.x) + (a.y * b.y) + (a.z * b.z); }

double share_of(double part, double whole) {
  return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

/// Where the edge's chord comes nearest, from 0 to 1.
double foot_of(const Site& at, const Edge& edge) {
  const Vector run = between(edge.from, edge.to);
  return share_of(dot(between(edge.from, at), run), dot(run, run));
}

Point place_on(const Edge& edge, double t) {
  const Point from = edge.from.place;
  const Point to = edge.to.place;
  return t == 1 ? to : Point{from.x + (t * (to.x - from.x)), from.y + (t * (to.y - from.y))};
}

Gap reversed(const Gap& gap) { return {gap.distance, gap.on_second, gap.on_first}; }

void keep_shorter(Gap& best, const Gap& other) {
  if (other.distance < best.distance) best = other;
}

/// The least gap from an end of either edge.
template <class ToEdge>
Gap from_ends(const Edge& first, const Edge& second, const ToEdge& to_edge) {
  if (first.is_point()) return to_edge(first.from, second);
  Gap best = reversed(to_edge(second.from, first));
  if (second.is_point()) return best;
  keep_shorter(best, reversed(to_edge(second.to, first)));
  keep_shorter(best, to_edge(first.from, second));
  keep_shorter(best, to_edge(first.to, second));
  return best;
}

Gap on_plane(const Site& at, const Edge& edge) {
  const double t = foot_of(at, edge);
  if (t == 0 || t == 1) {
    const Site& end = t == 0 ? edge.from : edge.to;
    return {std::sqrt(squared_chord_m2(at, end)), at.place, end.place};
  }
  Bounds bounds = Bounds::of(edge.from);
  bounds.expand(Bounds::of(edge.to));
  // Rounding must not take it below the gap of the boxes, which is exact for a level edge.
  const double least = std::sqrt(squared_gap(Bounds::of(at), bounds));
  const Vector run = between(edge.from, edge.to);
  const Vector way = between(edge.from, at);
  const double height = run.x == 0 || run.y == 0 ? 0
                                                 : std::abs((run.x * way.y) - (run.y * way.x)) /
                                                       std::sqrt(dot(run, run));
  return {std::max(least, height), at.place, place_on(edge, t)};
}

double gap_of_chords(const Edge& first, const Edge& second) {
  const Vector u = between(first.from, first.to);
  const Vector v = between(second.from, second.to);
  const Vector w = between(second.from, first.from);
  double s = 0;
  double t = 0;
  if (first.is_point()) {
    t = share_of(dot(v, w), dot(v, v));
  } else {
    const double uv = dot(u, v);
    s = share_of((uv * dot(v, w)) - (dot(v, v) * dot(u, w)), (dot(u, u) * dot(v, v)) - (uv * uv));
    t = share_of((uv * s) + dot(v, w), dot(v, v));
    s = share_of((uv * t) - dot(u, w), dot(u, u));
  }
  const Vector gap = {w.x + (s * u.x) - (t * v.x), w.y + (s * u.y) - (t * v.y),
                      w.z + (s * u.z) - (t * v.z)};
  return std::sqrt(dot(gap, gap));
}

Site site_on(const Edge& edge, double t) {
  return t == 0 ? edge.from : t == 1 ? edge.to : Site(place_on(edge, t));
}

/// A gap that ends at a place on an edge.
struct Probe {
  Gap gap;
  double slope = 0;  ///< Of half its square, as that place runs along the edge.
};

Probe probe(const Site& from, const Site& on_edge, const Edge& edge) {
  using ellipsoid::radians_per_degree;
  Probe result{{0, from.place, on_edge.place}};
  Point heading;  // East and north, as long as the gap.
  const Vector chord = between(from, on_edge);
  if (dot(chord, chord) <= Space::short_chord_m * Space::short_chord_m) {
    result.gap.distance = ground.distance(from, on_edge);
    const double lon = on_edge.place.x * radians_per_degree;
    const double lat = on_edge.place.y * radians_per_degree;
    const double outward = (chord.x * std::cos(lon)) + (chord.y * std::sin(lon));
    heading = {(chord.y * std::cos(lon)) - (chord.x * std::sin(lon)),
               (chord.z * std::cos(lat)) - (outward * std::sin(lat))};
  } else {
    const auto [length_m, azimuth] = ellipsoid::arrival(from.place, on_edge.place);
    result.gap.distance = length_m;
    heading = {length_m * std::sin(azimuth * radians_per_degree),
               length_m * std::cos(azimuth * radians_per_degree)};
  }
  const Point degree = ellipsoid::degree_m(on_edge.place.y);
  result.slope = (heading.x * degree.x * (edge.to.place.x - edge.from.place.x)) +
                 (heading.y * degree.y * (edge.to.place.y - edge.from.place.y));
  return result;
}

/// The least of `probe_at(t)` for t from 0 to 1: where its slope is 0, by the Illinois method.
template <class ProbeAt>
Gap least_along(const ProbeAt& probe_at) {
  constexpr double precision_m = 1e-5;
  constexpr int most_steps = 40;
  const Probe start = probe_at(0.0);
  const Probe end = probe_at(1.0);
  Gap best = start.gap;
  keep_shorter(best, end.gap);
  if (start.slope >= 0 || end.slope <= 0) return best;

  double places[] = {0, 1};
  double slopes[] = {start.slope, end.slope};
  for (int step = 0, latest = -1; step < most_steps; ++step) {
    const double width = places[1] - places[0];
    const double t = places[0] + (width * slopes[0] / (slopes[0] - slopes[1]));
    const Probe next = probe_at(t);
    keep_shorter(best, next.gap);
    if (best.distance < precision_m || std::abs(next.slope) * width <= precision_m * best.distance)
      break;
    const int moved = next.slope < 0 ? 0 : 1;
    places[moved] = t;
    slopes[moved] = next.slope;
    if (std::exchange(latest, moved) == moved) slopes[1 - moved] /= 2;
  }
  return best;
}

double sag_of(const Edge& edge) { return ground.sag_of(edge.from.place, edge.to.place); }

double degrees_of(const Edge& edge) {
  const Box box = box_of(edge.from.place, edge.to.place);
  return std::max(box.width(), box.height());
}

bool is_far(const Site& one, const Site& other) {
  return squared_chord_m2(one, other) > Space::short_chord_m * Space::short_chord_m;
}

/// The end that is nearest, if the piece leads away from `at` however it bends.
const Site* plainly_nearest_end(const Site& at, const Edge& piece) {
  const Vector run = between(piece.from, piece.to);
  const Vector way = between(piece.from, at);
  const double bend = 4 * ellipsoid::radians_per_degree * degrees_of(piece);
  const double doubt = bend * (dot(run, run) + std::sqrt(dot(run, run) * dot(way, way)));
  const double along = dot(run, way);
  return along < -doubt ? &piece.from : along > dot(run, run) + doubt ? &piece.to : nullptr;
}

Gap to_piece(const Site& at, const Edge& piece) {
  if (const Site* const end = is_far(at, piece.from) ? nullptr : plainly_nearest_end(at, piece))
    return {ground.distance(at, *end), at.place, end->place};
  if (piece.is_point() || (sag_of(piece) < least_sag_m && !is_far(at, piece.from))) {
    const Site foot = site_on(piece, foot_of(at, piece));
    return {ground.distance(at, foot), at.place, foot.place};
  }
  return least_along([&](double t) { return probe(at, site_on(piece, t), piece); });
}

Gap between_pieces(const Edge& first, const Edge& second) {
  Gap best = from_ends(first, second, to_piece);
  // Unlike on the plane, two edges may bend towards each other.
  if (std::min(sag_of(first), sag_of(second)) < least_sag_m) return best;
  keep_shorter(best, least_along([&](double t) {
                 const Site at = site_on(second, t);
                 return probe(Site(to_piece(at, first).on_second), at, second);
               }));
  return best;
}

/// Far away, where chords say little, one geodesic may show that all are too long.
bool is_beyond(const Edge& first, const Edge& second, double limit) {
  const double sags = sag_of(first) + sag_of(second);
  const double least_chord = gap_of_chords(first, second) - sags;
  if (least_chord > 0 && least_chord * least_chord > ground.squared_reach(limit)) return true;
  if (least_chord < 5 * Space::short_chord_m) return false;
  const auto length = [](const Edge& edge) {
    return ground.longest_distance(std::sqrt(squared_chord_m2(edge.from, edge.to)) + sag_of(edge));
  };
  return ground.distance(first.from, second.from) - length(first) - length(second) > limit;
}

/// Halves the longer edge until both are pieces.
void shorten_on_ground(Gap& best, const Edge& first, const Edge& second, double limit) {
  if (is_beyond(first, second, std::min(limit, best.distance))) return;
  const bool halves_first = degrees_of(first) > degrees_of(second);
  const Edge& longer = halves_first ? first : second;
  if (degrees_of(longer) <= widest_piece) return keep_shorter(best, between_pieces(first, second));
  const Edge& shorter = halves_first ? second : first;
  const Site middle = site_on(longer, 0.5);
  const Edge halves[] = {{longer.from, middle}, {middle, longer.to}};
  const int nearer = gap_of_chords(shorter, halves[1]) < gap_of_chords(shorter, halves[0]) ? 1 : 0;
  for (const int half : {nearer, 1 - nearer}) {
    shorten_on_ground(best, halves_first ? halves[half] : first,
                      halves_first ? second : halves[half], limit);
  }
}

}  // namespace

Gap gap_between(const Space& space, const Edge& first, const Edge& second, double limit) {
  if (!space.on_ground) return from_ends(first, second, on_plane);
  Gap best;
  shorten_on_ground(best, first, second, limit);
  return best;
}

}  // namespace geoshard::distance
