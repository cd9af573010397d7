#include "geometry/relate/star.hpp"

#include <algorithm>

#include "geometry/orientation.hpp"

namespace geoshard {

bool Star::before(const Ray& a, const Ray& b) const {
  const bool a_in_first_half = precedes(centre_, a.towards);
  if (a_in_first_half != precedes(centre_, b.towards)) return a_in_first_half;
  return orientation(centre_, a.towards, b.towards) > 0;
}

bool Star::gather(Shape& shape, Point centre, std::span<const Bend> bends) {
  const auto bends_here = std::ranges::equal_range(bends, centre, precedes, &Bend::node);
  const bool is_area = shape.dimension() == 2;
  centre_ = centre;
  rays_.clear();
  const bool undirected =
      shape.segments().search(box_of(centre), [&](Point from, Point to, std::uint32_t part) {
        const auto is_this = [&](const Bend& bend) { return bend.from == from && bend.to == to; };
        if (orientation(from, to, centre) != 0 && std::ranges::none_of(bends_here, is_this)) {
          return false;
        }
        const std::optional<bool> on_left = is_area ? shape.has_area_on_left(part) : false;
        if (!on_left) return true;
        if (to != centre) rays_.push_back({to, *on_left});
        if (from != centre) rays_.push_back({from, !*on_left});
        return false;
      });
  if (!is_area) return true;
  if (undirected) return false;

  std::ranges::sort(rays_, [&](const Ray& a, const Ray& b) { return before(a, b); });
  // Each pass of a ring adds two rays, so if they alternate, so do the last and the first.
  return std::ranges::adjacent_find(rays_, [&](const Ray& a, const Ray& b) {
           return a.area_on_left == b.area_on_left || !before(a, b);
         }) == rays_.end();
}

void Star::place_in(const Star& area, Course& course) const {
  for (const Ray& ray : rays_) {
    const auto next = std::ranges::partition_point(
        area.rays_, [&](const Ray& edge) { return before(edge, ray); });
    if (next != area.rays_.end() && !before(ray, *next)) {
      (ray.area_on_left == next->area_on_left ? course.along_same_side : course.along_other_side) =
          true;
    } else {
      const Ray& edge_to_the_left = next == area.rays_.end() ? area.rays_.front() : *next;
      (edge_to_the_left.area_on_left ? course.outside : course.inside) = true;
    }
  }
}

}  // namespace geoshard
