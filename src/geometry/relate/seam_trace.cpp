#include "geometry/relate/seam_trace.hpp"

#include <algorithm>
#include <cmath>

namespace geoshard {

SeamTrace::SeamTrace(GeometryView geometry, int dimension) : dimension_(dimension) {
  for (std::size_t part = 0; part < geometry.parts().size(); ++part) {
    const std::span<const Point> path = geometry.points_of(part);
    for (std::size_t i = 0; i < path.size(); ++i) {
      const Point at = path[i];
      if (std::abs(at.x) < 180) continue;
      vertices_.push_back(at.y);
      const Point before = path[i == 0 ? 0 : i - 1];
      const Point after = path[std::min(i + 1, path.size() - 1)];
      const bool leaves = std::abs(at.y) < 90 && (before.x != at.x || after.x != at.x);
      if (dimension == 2 ? leaves : i == 0 || i + 1 == path.size()) ends_.push_back(at.y);
      if (dimension == 0 || after.x != at.x) continue;
      Stretches& side = sides_[at.x > 0 ? 1 : 0];
      side.souths.push_back(std::min(at.y, after.y));
      side.norths.push_back(std::max(at.y, after.y));
    }
  }
  for (Stretches& side : sides_) {
    std::ranges::sort(side.souths);
    std::ranges::sort(side.norths);
  }
  std::ranges::sort(vertices_);
  std::ranges::sort(ends_);
}

bool SeamTrace::Stretches::cover(double lat, bool northwards) const {
  const auto passed = [&](const std::vector<double>& lats) {
    return (northwards ? std::ranges::upper_bound(lats, lat)
                       : std::ranges::lower_bound(lats, lat)) -
           lats.begin();
  };
  return passed(souths) > passed(norths);
}

Location SeamTrace::beside(double lat, bool northwards) const {
  const auto sides = std::ranges::count_if(
      sides_, [&](const Stretches& side) { return side.cover(lat, northwards); });
  if (sides == 0) return Location::exterior;
  return dimension_ == 2 && sides == 1 ? Location::boundary : Location::interior;
}

Location SeamTrace::at(double lat) const {
  using enum Location;
  const std::size_t ends = std::ranges::equal_range(ends_, lat).size();
  if (dimension_ == 2 ? ends > 0 : dimension_ == 1 && ends % 2 == 1) return boundary;
  // Beyond a pole there is no more of the seam.
  const Location north = beside(lat, lat < 90);
  const Location south = beside(lat, lat <= -90);
  if (north == exterior && south == exterior && !std::ranges::binary_search(vertices_, lat))
    return exterior;
  return dimension_ < 2 || (north == interior && south == interior) ? interior : boundary;
}

void SeamTrace::relate(const SeamTrace& first, const SeamTrace& second, Matrix& matrix) {
  for (const SeamTrace* const trace : {&first, &second}) {
    for (const double lat : trace->vertices_) {
      matrix.raise(first.at(lat), second.at(lat), 0);
      matrix.raise(first.beside(lat, true), second.beside(lat, true), 1);
    }
  }
}

}  // namespace geoshard
