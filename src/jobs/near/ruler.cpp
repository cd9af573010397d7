#include "jobs/near/ruler.hpp"

#include <algorithm>
#include <limits>

#include "geometry/geos.hpp"
#include "geometry/members.hpp"
#include "geometry/relate/seam_relater.hpp"

namespace geoshard::near {

using distance::Outline;
using pairs::PreparedShape;

void Ruler::start_batch(std::size_t targets) {
  for (const std::uint32_t position : held_) targets_[position].reset();
  held_.clear();
  held_bytes_ = 0;
  targets_.resize(targets);
}

void Ruler::set_source(GeometryView shape) {
  source_ = shape;
  prepared_source_.has_outline = false;
  prepared_source_.has_index = false;
}

Ruler::Prepared& Ruler::prepared_target(std::uint32_t position, GeometryView shape) {
  if (targets_[position]) return *targets_[position];
  constexpr std::size_t bytes_per_shape = 1024;
  if (held_bytes_ > most_bytes_) start_batch(targets_.size());
  held_bytes_ += bytes_per_shape + (shape.points().size() * Outline::bytes_per_point);
  held_.push_back(position);
  targets_[position] = std::make_unique<Prepared>();
  return *targets_[position];
}

const Outline& Ruler::outline_of(Prepared& prepared, GeometryView shape) const {
  if (!std::exchange(prepared.has_outline, true)) prepared.outline.build(space_, shape);
  return prepared.outline;
}

bool Ruler::meet_on_plane(Prepared& prepared, GeometryView target) {
  if (!source_->box().meets(target.box())) return false;
  const bool is_source_larger = source_->points().size() > target.points().size();
  Prepared& larger = is_source_larger ? prepared_source_ : prepared;
  if (!larger.index) larger.index = std::make_unique<PreparedShape>();
  if (!std::exchange(larger.has_index, true))
    larger.index->reset(is_source_larger ? *source_ : target);
  return relater_.holds(
      Relation::intersects, larger.index->get(),
      PreparedShape::with_true_box(is_source_larger ? target : *source_, builder_));
}

bool Ruler::meet_at_seam(GeometryView target) {
  if (!wraps_ || !is_on_seam(source_->box()) || !is_on_seam(target.box())) return false;
  SeamRelater on_globe(relater_);
  on_globe.prepare(*source_);
  return on_globe.relate(target).intersects();
}

double Ruler::along(Prepared& prepared, GeometryView line, std::uint32_t edge, Point place) const {
  const std::span<const Point> points = line.points();
  if (prepared.lengths.empty()) {
    double length = 0;
    for (std::size_t part = 0; part < line.parts().size(); ++part) {
      prepared.lengths.push_back(length);
      for (std::uint32_t i = begin_of_part(line, part) + 1; i < line.parts()[part].end; ++i)
        prepared.lengths.push_back(length += measure_.length_of(points[i - 1], points[i]));
    }
  }
  return prepared.lengths[edge] + measure_.length_of(points[edge], place);
}

Link Ruler::link_to(std::uint32_t position, GeometryView target, double limit) {
  Prepared& prepared = prepared_target(position, target);
  const bool is_followed = finds_points_ && (target.type() == GeometryType::line_string ||
                                             target.type() == GeometryType::multi_line_string);
  Link link;
  Outline::Approach nearest;
  if (meet_on_plane(prepared, target)) {
    Point place = source_->points()[0];
    if (finds_points_ && source_->points().size() > 1) {
      place = target.points().size() == 1
                  ? target.points()[0]
                  : common_point(GeosGeometry(*source_), GeosGeometry(target));
    }
    link.gap = {0, place, place};
    if (!is_followed) return link;
    meeting_point_.build(space_, builder_.point(place));
    nearest = meeting_point_.approach(space_, outline_of(prepared, target), HUGE_VAL);
  } else {
    constexpr double rounding_m = 1e-3;
    nearest =
        outline_of(prepared_source_, *source_)
            .approach(space_, outline_of(prepared, target), wraps_ ? limit + rounding_m : limit);
    link.gap = nearest.gap;
    if (std::isinf(link.gap.distance)) return link;
    link.gap.distance = link.gap.distance < rounding_m && meet_at_seam(target)
                            ? 0
                            : std::max(link.gap.distance, std::numeric_limits<double>::min());
  }
  if (is_followed) link.along = along(prepared, target, nearest.second_edge, nearest.gap.on_second);
  return link;
}

}  // namespace geoshard::near
