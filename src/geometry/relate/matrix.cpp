#include "geometry/relate/matrix.hpp"

namespace geoshard {

std::string_view name_of(Relation relation) {
  constexpr std::array<std::string_view, all_relations.size()> names = {
      "contains",   "coveredby", "covers",  "crosses", "equals",
      "intersects", "overlaps",  "touches", "within"};
  return names[static_cast<std::size_t>(relation)];
}

Relation converse(Relation relation) {
  switch (relation) {
    case Relation::contains:
      return Relation::within;
    case Relation::within:
      return Relation::contains;
    case Relation::covers:
      return Relation::covered_by;
    case Relation::covered_by:
      return Relation::covers;
    default:
      return relation;
  }
}

bool Matrix::holds(Relation relation) const {
  using enum Location;
  const int common = dimension(interior, interior);
  const int only_first = dimension(interior, exterior);
  const int only_second = dimension(exterior, interior);
  const int first = std::max({common, dimension(interior, boundary), only_first});
  const int second = std::max({common, dimension(boundary, interior), only_second});
  const bool first_covered = only_first < 0 && dimension(boundary, exterior) < 0;
  const bool second_covered = only_second < 0 && dimension(exterior, boundary) < 0;

  switch (relation) {
    case Relation::contains:
      return common >= 0 && second_covered;
    case Relation::covered_by:
      return intersects() && first_covered;
    case Relation::covers:
      return intersects() && second_covered;
    case Relation::crosses:
      if (first == second) return first == 1 && common == 0;
      return common >= 0 && (first < second ? only_first : only_second) >= 0;
    case Relation::equals:
      return first == second && common >= 0 && first_covered && second_covered;
    case Relation::intersects:
      return intersects();
    case Relation::overlaps:
      return first == second && common == first && only_first >= 0 && only_second >= 0;
    case Relation::touches:
      return intersects() && common < 0;
    case Relation::within:
      return common >= 0 && first_covered;
  }
  return false;
}

}  // namespace geoshard
