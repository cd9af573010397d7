#pragma once

#include <vector>

#include "geometry/relate/contacts.hpp"
#include "geometry/shape.hpp"

namespace geoshard {

/// Where the segments of a line or of an area's rings run with respect to another area.
struct Course {
  bool inside = false;
  bool outside = false;
  bool along_same_side = false;   ///< On its boundary, with both areas on one side.
  bool along_other_side = false;  ///< On its boundary, with an area on each side.
};

/// The directions in which the segments of a shape leave one point.
class Star {
 public:
  /// Returns false if they are not those of a valid area: rings that cross or overlap here, or have
  /// no direction.
  bool gather(Shape& shape, Point centre, std::span<const Bend> bends);

  /// Notes where these directions lie in the star of an area around the same point.
  void place_in(const Star& area, Course& course) const;

 private:
  struct Ray {
    Point towards;
    bool area_on_left;
  };

  /// Anticlockwise, starting just after straight down.
  bool before(const Ray& a, const Ray& b) const;

  Point centre_;
  std::vector<Ray> rays_;  ///< An area's are sorted.
};

}  // namespace geoshard
