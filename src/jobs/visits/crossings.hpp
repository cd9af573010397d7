#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/function_ref.hpp"
#include "geometry/indexes/zone_index.hpp"
#include "geometry/shape.hpp"
#include "movement/tracks/approach.hpp"
#include "movement/tracks/track.hpp"

namespace geoshard::visits {

/// Finds the parts of runs that lie in shapes, border included, or within a margin of them. A
/// stretch has a fix exactly if that fix's own place says so.
class Crossings {
 public:
  /// Stretches in one shape may touch or overlap.
  using Visit = FunctionRef<void(std::size_t shape, Along from, Along to)>;

  /// The shapes are in degrees, and must outlast it.
  Crossings(std::span<const GeometryView> shapes, double margin_m)
      : index_(shapes), margin_m_(margin_m) {}

  /// The fixes are of one run, and are counted from 0.
  void find(std::span<const Fix> fixes, Visit visit);

 private:
  void find_across_seam(FixRange step, Visit visit);
  void find_in_range(FixRange range, std::span<const Box> windows);
  void find_in_step(FixRange step, Point a, Point b, const Box& window);
  void find_in_area(Point a, Point b);
  Location location_of(Point place) const;
  bool add_contact(Point a, Point b, Point c, Point d);
  void add_stretch(Along from, Along to);
  void hand_over(std::size_t shape, Visit visit);

  ZoneIndex index_;
  double margin_m_;
  std::span<const Fix> fixes_;
  Shape* shape_ = nullptr;
  Location location_ = Location::exterior;  // Of the latest fix, in its area.
  std::vector<Shares> contacts_;            // Of one step with a border.
  std::vector<Shares> parts_;               // Of one step in a shape.
  std::vector<std::pair<Along, Along>> stretches_;
};

}  // namespace geoshard::visits
