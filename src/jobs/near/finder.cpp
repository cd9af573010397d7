#include "jobs/near/finder.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace geoshard::near {
namespace {

constexpr double least_distance = std::numeric_limits<double>::min();

}  // namespace

Finder::Finder(const Job& job, const Settings& settings, const Conditions& conditions,
               const Radius& radius, const Measure& measure, bool in_degrees)
    : settings_(settings),
      radius_(radius),
      measure_(measure),
      space_{measure.on_ground},
      wants_ties_(settings.ties == "all"),
      index_(space_, conditions),
      ruler_(measure, in_degrees, settings.needs_closest_points() || settings.maps_links(),
             job.working_bytes() / 4),
      cutoff_(settings) {}

void Finder::set_targets(std::span<const Block::Row> targets) {
  targets_ = targets;
  ruler_.start_batch(targets.size());
  index_.build(targets);
}

void Finder::survey(std::span<const Box> boxes, std::size_t sources) {
  constexpr std::size_t many_sources = 2000;
  const double radius = radius_.fixed().value_or(HUGE_VAL) / measure_.scale;
  const bool pays = std::isfinite(radius) && sources >= std::max(many_sources, boxes.size());
  surroundings_ = pays ? Surroundings(boxes, radius + (measure_.on_ground ? 1e-3 : 0),
                                      measure_.on_ground, 32 * sources)
                       : Surroundings();
}

TargetIndex::Query Finder::query_for(const Record& own, double radius) const {
  const GeometryView shape = own.geometry();
  const distance::Site vertex = space_.site_of(shape.points()[0]);
  return {.source = &own,
          .bounds = shape.points().size() == 1 ? distance::Bounds::of(vertex)
                                               : space_.bounds_of(shape.box()),
          .vertex = vertex,
          .limit = (radius / measure_.scale * (1 + 1e-12)) + least_distance,
          .nearest = settings_.nearest,
          .tie = measure_.in_metres ? 0.0015 / measure_.scale : 0,
          .wants_ties = wants_ties_,
          .skips_own_row = settings_.request.excludes_own_row};
}

double Finder::reach_of(const Record& own) {
  const std::optional<double> radius = radius_.of(own);
  if (!radius) return 0;
  TargetIndex::Query query = query_for(own, *radius);
  if (query.nearest == 0) return query.limit;
  // The source has no final number yet, so any one of the targets may be itself.
  if (std::exchange(query.skips_own_row, false)) ++query.nearest;
  query.bounds = distance::Bounds::of(query.vertex);
  query.wants_ties = false;
  return index_.search(query, candidates_);
}

Link Finder::link_between_points(const TargetIndex::Query& query, const TargetIndex::Item& item,
                                 Point place) const {
  distance::Site site;
  site.place = place;
  std::tie(site.x, site.y, site.z) = std::tuple_cat(item.bounds.least);
  const double distance = place == query.vertex.place
                              ? 0
                              : std::max(space_.distance(query.vertex, site), least_distance);
  return {{distance, query.vertex.place, place}};
}

std::span<const Neighbour> Finder::neighbours_of(const Record& own) {
  neighbours_.clear();
  const std::optional<double> radius = radius_.of(own);
  if (!radius) return {};
  const TargetIndex::Query query = query_for(own, *radius);
  double limit = index_.search(query, candidates_);
  if (candidates_.empty()) return {};

  // Where there is a choice, the likeliest are measured first, and may rule the others out.
  const bool has_choice = query.nearest > 0 && candidates_.size() > query.nearest;
  if (has_choice) {
    std::ranges::sort(candidates_, {}, &TargetIndex::Candidate::squared_gap);
    least_distances_.keep(query.nearest);
  }
  ruler_.set_source(own.geometry());
  const bool is_point = own.geometry().points().size() == 1;
  for (const TargetIndex::Candidate& candidate : candidates_) {
    if (has_choice && candidate.squared_gap > space_.squared_reach(limit)) break;
    const TargetIndex::Item& item = index_.item(candidate);
    const Record& partner = *targets_[item.position].record;
    Link link = is_point && item.is_point
                    ? link_between_points(query, item, partner.geometry().points()[0])
                    : ruler_.link_to(item.position, partner.geometry(), limit);
    double& distance = link.gap.distance;
    if (distance > limit || distance * measure_.scale > *radius) continue;
    if (has_choice) {
      least_distances_.offer(distance);
      limit = std::min(limit, least_distances_.greatest() + query.tie);
    }
    distance *= measure_.scale;
    double order = distance;
    if (measure_.in_metres && distance > 0) {
      distance = std::nearbyint(distance * 1000) / 1000;
      order = std::max(distance, least_distance);
    }
    neighbours_.push_back({order, partner.row, item.position, link});
  }

  std::ranges::sort(neighbours_, {},
                    [](const Neighbour& one) { return std::pair(one.order, one.row); });
  for (const Neighbour& neighbour : neighbours_) {
    if (!cutoff_.takes(neighbour.order)) break;
  }
  return std::span(neighbours_).first(cutoff_.reset());
}

}  // namespace geoshard::near
