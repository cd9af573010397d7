#pragma once

#include <optional>

#include "geometry/relate/contacts.hpp"
#include "geometry/relate/matrix.hpp"
#include "geometry/relate/star.hpp"
#include "geometry/shape.hpp"

namespace geoshard {

/// Relates uniform shapes by exact orientation tests, and leaves the others to the Arrangement: it
/// answers nothing for them. docs/relate.md has the method.
/// It is fastest with the shape that has more points first.
class Kernel {
 public:
  std::optional<Matrix> relate(Shape& a, Shape& b) { return relate(a, b, Until::complete); }
  std::optional<bool> holds(Relation relation, Shape& a, Shape& b);

 private:
  /// Short of `complete`, the matrix is good only for the relations that were settled by then.
  std::optional<Matrix> relate(Shape& a, Shape& b, Until until);

  std::optional<Matrix> relate_line_to_area(Shape& line, Shape& area, const Contacts& contacts);
  std::optional<Matrix> relate_areas(Shape& a, Shape& b, const Contacts& contacts);

  // These return false at a node that no valid area has.
  bool trace_from_node(Point node, Shape& shape, Shape& area, Course& course);
  bool trace_from_part_starts(Shape& shape, Shape& area, Course& course);

  ContactFinder finder_;
  const Contacts* contacts_ = nullptr;  ///< Of the current pair.
  Star star_;
  Star area_star_;
};

}  // namespace geoshard
