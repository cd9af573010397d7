#pragma once

#include <optional>

#include "movement/tracks/track.hpp"

namespace geoshard::tracks {

/// Where an object keeps, by its fixes.
class HomeRange {
 public:
  /// The range is of that share of the fixes, those nearest the centre.
  HomeRange(Job& job, double percent)
      : percent_(percent), by_distance_(job), places_(job), hull_(job) {}

  void measure(const Track& track);

  /// The root of the fixes' mean squared distance from their centre.
  double gyration_m() const { return gyration_m_; }

  /// Their convex hull; nothing if that has no area. It lasts until the next `measure`.
  const std::optional<GeometryView>& shape() const { return shape_; }

 private:
  struct Distant {
    double distance_m = 0;
    std::size_t fix = 0;

    auto operator<=>(const Distant&) const = default;
  };

  void find_hull();

  double percent_;
  ScratchArray<Distant> by_distance_;
  ScratchArray<Point> places_;
  ScratchArray<Point> hull_;
  GeometryBuilder builder_;
  double gyration_m_ = 0;
  std::optional<GeometryView> shape_;
};

}  // namespace geoshard::tracks
