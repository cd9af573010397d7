#include "geometry/seam_relater.hpp"

#include "geometry/box_tree.hpp"
#include "geometry/building.hpp"

namespace geoshard {

const SeamRelater::Operand::Facts& SeamRelater::Operand::about() {
  if (facts) return *facts;
  facts.emplace(Facts{});
  for (std::size_t part = 0; part < geometry->parts().size(); ++part) {
    const Box box = box_around(geometry->points_of(part));
    facts->has_lines = facts->has_lines || geometry->parts()[part].kind == Part::Kind::line;
    facts->touches_greenwich = facts->touches_greenwich || (box.min_x <= 0 && box.max_x >= 0);
  }
  return *facts;
}

PreparedGeometry& SeamRelater::Operand::on_map(bool turned) {
  std::optional<PreparedGeometry>& shape = prepared[turned];
  if (is_ready[turned]) return *shape;
  // A copy has its true box again.
  const GeometryView view = turned         ? half_turned(*geometry, builders[1])
                            : touches_seam ? copy_of(*geometry, builders[0])
                                           : *geometry;
  if (shape) {
    shape->reset(view);
  } else {
    shape.emplace(view);
  }
  is_ready[turned] = true;
  return *shape;
}

// A cut matters where both shapes reach it, and wherever it gives a line two more ends. The turned
// map has its own cut at Greenwich, so the pair takes the map whose cut does less harm.
Matrix SeamRelater::relate(GeometryView second) {
  second_.reset(second);
  const auto harm = [&](bool first_is_cut, bool second_is_cut) {
    if (first_is_cut && second_is_cut) return 2;
    const bool ends_a_line =
        (first_is_cut && first_.about().has_lines) || (second_is_cut && second_.about().has_lines);
    return ends_a_line ? 1 : 0;
  };
  const int at_seam = harm(first_.touches_seam, second_.touches_seam);
  const bool turned = at_seam > 0 && harm(first_.about().touches_greenwich,
                                          second_.about().touches_greenwich) < at_seam;
  return relater_.relate(first_.on_map(turned), second_.on_map(turned));
}

}  // namespace geoshard
