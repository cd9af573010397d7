#include "movement/cell_post.hpp"

namespace geoshard {

void CellPlanner::offer(std::int64_t time, const Box& reach, std::uint64_t bytes) {
  sampler_.offer({time, reach, static_cast<double>(bytes)}, static_cast<double>(bytes));
  bytes_ += bytes;
}

SpaceTimeCells CellPlanner::plan(std::int64_t shortest_slab, std::int64_t useful_slab) {
  const std::uint64_t ranks = job_.comm().size();
  const std::uint64_t cell_bytes = std::min<std::uint64_t>(job_.working_bytes() / 3, 256 << 20);
  const auto cells = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(
      (job_.comm().sum(bytes_) / cell_bytes) + 1, ranks == 1 ? 1 : 2 * ranks, 1 << 20));
  std::vector<CellWork> sample;
  for (const auto& [work, stands_for] :
       sampler_.gather(std::max<std::size_t>(least_sample, 16 * cells))) {
    sample.push_back({work.time, work.reach, work.cost * stands_for});
  }
  std::ranges::stable_sort(sample, {}, &CellWork::time);
  return plan_cells(job_, sample, {cells, shortest_slab, useful_slab});
}

}  // namespace geoshard
