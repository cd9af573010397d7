#include "geometry/well_known/arc.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <tuple>

namespace geoshard {
namespace {

std::complex<double> offset(Point from, Point to) { return {to.x - from.x, to.y - from.y}; }

/// The anticlockwise angle of the arc from `from` to `to`, which is twice that under which the rest
/// of the circle sees it. The centre is never needed: for a flat arc it is far off and inexact.
double sweep_between(Point from, Point to, Point elsewhere) {
  return 2 * std::arg(offset(elsewhere, to) * std::conj(offset(elsewhere, from)));
}

/// Adds the points after `from`, in steps of at most that angle.
void add_sweep(std::vector<Point>& points, Point from, Point to, double sweep, double step) {
  const int edges = static_cast<int>(std::ceil(std::abs(sweep) / step));
  for (int edge = 1; edge < edges; ++edge) {
    const double half = sweep / 2 * edge / edges;
    const std::complex<double> chord = offset(from, to) * std::polar(1.0, half - (sweep / 2)) *
                                       (std::sin(half) / std::sin(sweep / 2));
    points.push_back({from.x + chord.real(), from.y + chord.imag()});
  }
  points.push_back(to);
}

}  // namespace

std::vector<Point> points_of_arc(Point start, Point middle, Point end) {
  if (std::tie(end.x, end.y) < std::tie(start.x, start.y)) {
    // NOLINTNEXTLINE(readability-suspicious-call-argument)
    std::vector<Point> points = points_of_arc(end, middle, start);
    std::ranges::reverse(points);
    return points;
  }
  const bool is_circle = start == end && start != middle;
  const double turn = (offset(start, end) * std::conj(offset(start, middle))).imag();
  const double first = is_circle ? std::numbers::pi : sweep_between(start, middle, end);
  const double second = is_circle ? std::numbers::pi : sweep_between(middle, end, start);
  const double whole = std::abs(first) + std::abs(second);
  if ((turn == 0 && !is_circle) || !std::isnormal(whole)) return {start, middle, end};

  // An edge of the angle `step` strays by step² / 8 of the radius.
  const double step = std::sqrt(8 * arc_precision * std::min(whole, 1.0));
  std::vector<Point> points = {start};
  add_sweep(points, start, middle, first, step);
  add_sweep(points, middle, end, second, step);
  return points;
}

}  // namespace geoshard
