#include "jobs/overlay/cutter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "geometry/globe/widening.hpp"
#include "geometry/measure.hpp"
#include "geoshard/error.hpp"
#include "pairs/invalid_rows.hpp"

namespace geoshard::overlay {

void Cutter::for_each_overlap(Job& job, Share& share, const Batch& batch,
                              FunctionRef<void(Pair, const Overlap&)> visit) {
  struct Candidate {
    std::uint32_t group;
    Pair pair;
  };
  std::vector<Candidate> candidates;
  const auto decide_candidates = [&] {
    std::ranges::sort(candidates, {}, &Candidate::group);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Pair pair = candidates[i].pair;
      const Record& own = batch.record(source, pair);
      const Record& partner = batch.record(target, pair);
      set_pair({&own, &partner}, batch.larger_side(pair));
      try {
        if (const std::optional<Overlap> found = overlap()) visit(pair, *found);
      } catch (const GeosError& error) {
        throw Error(fmt::format("source row {} and target row {} cannot be cut: {}",
                                describe_row(own.row, own.id()),
                                describe_row(partner.row, partner.id()), error.what()),
                    "leave one of them out with --source-where or --target-where");
      }
      if (i % 256 == 0) job.progress(i, candidates.size());
    }
    candidates.clear();
  };
  const std::size_t capacity = job.working_bytes() / 20 / sizeof(Candidate);
  share.find_candidates(batch, [&](Pair pair) {
    const Side larger = batch.larger_side(pair);
    candidates.push_back({(2 * pair[larger]) + larger, pair});
    if (candidates.size() >= capacity) decide_candidates();
  });
  decide_candidates();
  prepared_record_ = nullptr;
  in_geos_.reset();
}

void Cutter::set_pair(const PerSide<const Record*>& records, Side larger) {
  records_ = records;
  larger_ = larger;
  if (std::exchange(prepared_record_, records[larger]) == records[larger]) return;
  prepared_.reset(records[larger]->geometry());
  in_geos_.reset();
}

/// With the larger first.
Matrix Cutter::relate() {
  const GeometryView smaller = records_[other(larger_)]->geometry();
  const Matrix matrix =
      relater_.relate(prepared_.get(), PreparedShape::with_true_box(smaller, builder_));
  const Point first = smaller.points()[0];
  is_east_point_ =
      !matrix.intersects() && in_degrees_ && smaller.points().size() == 1 && first.x == -180;
  if (!is_east_point_) return matrix;
  // A point on the antimeridian lies on both sides of the map.
  return relater_.relate(prepared_.get(), builder_.point({180, first.y}));
}

std::optional<Overlap> Cutter::overlap() {
  const Matrix matrix = relate();
  if (!matrix.intersects()) return std::nullopt;
  Overlap found{std::min(dimension_of(records_[source]->geometry()),
                         dimension_of(records_[target]->geometry()))};
  int shared = -1;
  for (const Location one : {Location::interior, Location::boundary}) {
    for (const Location another : {Location::interior, Location::boundary})
      shared = std::max(shared, matrix.dimension(one, another));
  }
  if (shared < found.dimension) {
    ++slivers_;
    return std::nullopt;
  }
  found.is_whole[larger_] = matrix.holds(Relation::covered_by);
  found.is_whole[other(larger_)] = matrix.holds(Relation::covers);
  return found;
}

const GeosGeometry& Cutter::larger_in_geos() {
  return in_geos_ ? *in_geos_ : in_geos_.emplace(records_[larger_]->geometry());
}

GeometryView Cutter::cut(const Overlap& overlap) {
  ++cuts_;
  const GeosGeometry smaller(records_[other(larger_)]->geometry());
  const GeometryView all = larger_ == source ? common_part(larger_in_geos(), smaller, builder_)
                                             : common_part(smaller, larger_in_geos(), builder_);
  const std::size_t parts = all.parts().size();
  const GeometryView part = members_of_dimension(all, overlap.dimension, builder_);
  if (part.empty() || part.parts().size() < parts) ++slivers_;
  return part;
}

GeometryView Cutter::target_near_source() {
  const GeometryView own = records_[source]->geometry();
  const GeometryView partner = records_[target]->geometry();
  if (is_east_point_ && larger_ == source) return builder_.point({180, partner.points()[0].y});
  // Cropping rounds, so it is kept for large polygons; a line would leave the source that it is on.
  const bool is_cropped =
      dimension_of(partner) == 2 &&
      partner.points().size() > 4 * std::max<std::size_t>(own.points().size(), 64);
  if (!is_cropped) return partner;
  // Edges that reach the source stay whole, so that neighbouring targets still fit without a gap.
  const Box box = box_around(own.points());
  Box kept = box;
  for (std::size_t part = 0; part < partner.parts().size(); ++part) {
    const std::span<const Point> ring = partner.points_of(part);
    for (std::size_t i = 1; i < ring.size(); ++i) {
      if (const Box edge = box_of(ring[i - 1], ring[i]); boxes_meet(edge, box)) kept.expand(edge);
    }
  }
  const GeosGeometry window(
      rectangle_of(widened(kept, std::max(kept.width(), kept.height()) / 8), builder_));
  return members_of_dimension(common_part(window, larger_in_geos(), builder_), 2, builder_);
}

void Cutter::report(Job& job) const {
  job.count("slivers_dropped", slivers_);
  job.count_technical("geos_pairs", cuts_);
}

}  // namespace geoshard::overlay
