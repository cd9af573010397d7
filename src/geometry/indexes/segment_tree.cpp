#include "geometry/indexes/segment_tree.hpp"

#include "geometry/members.hpp"

namespace geoshard {

void SegmentTree::build(GeometryView geometry) {
  const auto parts = static_cast<std::uint32_t>(geometry.parts().size());
  const std::size_t most_chains = geometry.points().size() / Chain::most_segments + parts;
  points_ = geometry.points().data();
  chains_.clear();
  chains_.reserve(most_chains);
  boxes_.clear();
  boxes_.reserve(most_chains);

  constexpr std::uint32_t few_parts = 8;
  if (parts <= few_parts) {
    for (std::uint32_t part = 0; part < parts; ++part) add_part(geometry, part);
  } else {
    std::vector<Point> starts(parts);
    for (std::uint32_t part = 0; part < parts; ++part) starts[part] = geometry.points_of(part)[0];
    for (const std::uint32_t part : spatial_order(starts)) add_part(geometry, part);
  }
  boxes_.finish();
}

void SegmentTree::add_part(GeometryView geometry, std::uint32_t part) {
  const std::uint32_t last = geometry.parts()[part].end - 1;
  for (std::uint32_t begin = begin_of_part(geometry, part); begin < last;
       begin += Chain::most_segments) {
    const std::uint32_t end = std::min(begin + Chain::most_segments, last);
    chains_.push_back({begin, end, part});
    boxes_.add_leaf(box_around({points_ + begin, points_ + end + 1}));
  }
}

}  // namespace geoshard
