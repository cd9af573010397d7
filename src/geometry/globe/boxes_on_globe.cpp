// The part of geometry/globe/antimeridian.hpp that makes and compares boxes, and cuts nothing.

#include <algorithm>
#include <cmath>
#include <vector>

#include "geometry/globe/antimeridian.hpp"
#include "geometry/indexes/box_tree.hpp"

namespace geoshard {

Box box_on_globe(GeometryView geometry) {
  Box box = geometry.box();
  if (box.width() <= 180) return box;
  std::vector<Box> parts;
  for (std::size_t part = 0; part < geometry.parts().size(); ++part) {
    parts.push_back(box_around(geometry.points_of(part)));
  }
  std::ranges::sort(parts, {}, &Box::min_x);
  double widest_gap = 360 - box.width();
  double reached = parts[0].max_x;
  for (const Box& part : parts) {
    if (part.min_x - reached > widest_gap) {
      widest_gap = part.min_x - reached;
      box.min_x = part.min_x;
      box.max_x = reached + 360;
    }
    reached = std::max(reached, part.max_x);
  }
  return box;
}

bool meet_on_globe(Box one, Box other) {
  if (one.min_y > other.max_y || other.min_y > one.max_y) return false;
  for (Box* const box : {&one, &other}) {
    if (box->min_x > box->max_x) box->max_x += 360;
  }
  // The first turn that does not leave `other` to the west of `one`.
  const double shift = 360 * std::ceil((one.min_x - other.max_x) / 360);
  return other.min_x + shift <= one.max_x;
}

}  // namespace geoshard
