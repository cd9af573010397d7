#include "jobs/join/point_counter.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "jobs/join/verifier.hpp"

namespace geoshard::join {

bool PointCounter::pays(const Job& job, const SideRows& sources, std::uint64_t target_bytes) {
  const double bytes = sources.global_footprint();
  return (sources.has(GeometryType::polygon) || sources.has(GeometryType::multi_polygon)) &&
         bytes <= std::min(static_cast<double>(job.working_bytes()) / 8, 0x1p30) &&
         bytes * job.comm().size() <= static_cast<double>(target_bytes);
}

PointCounter::PointCounter(const Job& job, RelationSet wanted, const SideRows& sources,
                           std::uint64_t target_bytes)
    : comm_(job.comm()),
      most_cells_(std::min<std::uint64_t>(
          {target_bytes / comm_.size() / 32, job.working_bytes() / 64, 1 << 22})),
      most_doubtful_(std::min<std::uint64_t>(job.working_bytes() / 16 / sizeof(Waiting), 1 << 18)) {
  for (const Location location : {Location::interior, Location::boundary}) {
    const RelationSet relations = relations_of(matrix_of_area_and_point(location));
    is_match_[static_cast<std::size_t>(location)] = (relations & wanted) != 0 ? 1 : 0;
  }
  std::string own;
  own.reserve(sources.records->bytes_in(0));
  sources.records->visit(0, [&](Bytes chunk) {
    own += chunk;
    for_each_record(
        chunk, [&](const Record& record) { rows_.push_back(sources.row_numbers.of(record.row)); });
  });
  rows_ = comm_.all_gather(rows_);
  records_ = comm_.all_gather_bytes(own);
  for (const std::string& part : records_)
    for_each_record(part, [&](const Record& record) { shapes_.push_back(record.geometry()); });
  matches_.resize(shapes_.size());
}

bool PointCounter::take(Point point) {
  if (!raster_) raster_.emplace(shapes_, most_cells_);
  if (!raster_->has_list_at(point)) return false;
  latest_.emplace_back().point = point;
  if (latest_.size() == most_latest) count_latest();
  return true;
}

inline void PointCounter::count(const Waiting& one) {
  std::uint64_t matches = 0;
  raster_->locate(one.list, one.point, [&](std::uint32_t shape, Location location) {
    const auto slot = static_cast<std::size_t>(location);
    ++sifted_.candidates[slot];
    matches_[shape] += is_match_[slot];
    matches += is_match_[slot];
  });
  sifted_.unmatched += matches == 0 ? 1 : 0;
}

void PointCounter::count_latest() {
  for (Waiting& one : latest_) one.list = raster_->list_at(one.point);
  for (const Waiting& one : latest_) {
    raster_->needs_edges(one.list) ? doubtful_.push_back(one) : count(one);
  }
  latest_.clear();
  if (doubtful_.size() + most_latest > most_doubtful_) count_doubtful();
}

void PointCounter::count_doubtful() {
  boost::sort::pdqsort_branchless(
      doubtful_.begin(), doubtful_.end(),
      [](const Waiting& a, const Waiting& b) { return a.list < b.list; });
  for (const Waiting& one : doubtful_) count(one);
  doubtful_.clear();
}

SiftedPoints PointCounter::finish() {
  count_latest();
  count_doubtful();
  comm_.sum_each(matches_);
  for (std::size_t shape = 0; shape < rows_.size(); ++shape) {
    if (matches_[shape] > 0) sifted_.global_matches[rows_[shape]] = matches_[shape];
  }
  return std::move(sifted_);
}

}  // namespace geoshard::join
