#include "partitioners/partitioners.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "geoshard/error.hpp"
#include "partitioners/methods.hpp"

namespace geoshard {
namespace {

struct NamedMethod {
  std::string_view name;
  PartitionMethod* method;
};

constexpr NamedMethod methods[] = {
    {"grid", grid_partition},       {"quadtree", quadtree_partition},
    {"kdb", kdb_partition},         {"str", str_partition},
    {"bsp", bsp_partition},         {"hilbert", hilbert_partition},
    {"z-order", z_order_partition},
};

class MethodPartitioner : public Partitioner {
 public:
  explicit MethodPartitioner(std::function<PartitionMethod> method) : method_(std::move(method)) {}

  std::unique_ptr<Partition> partition(std::span<const SamplePoint> sample, const Box& extent,
                                       std::uint32_t target_cells) const override {
    std::vector<SamplePoint> points(sample.begin(), sample.end());
    return method_(points, extent.empty() ? Box{0, 0, 0, 0} : extent, std::max(target_cells, 1U));
  }

 private:
  std::function<PartitionMethod> method_;
};

}  // namespace

std::vector<std::string> partitioner_names() {
  std::vector<std::string> names;
  for (const NamedMethod& entry : methods) names.emplace_back(entry.name);
  return names;
}

std::unique_ptr<Partitioner> make_partitioner(std::string_view name) {
  std::string known;
  for (const NamedMethod& entry : methods) {
    if (entry.name == name) return std::make_unique<MethodPartitioner>(entry.method);
    known.append(known.empty() ? "" : ", ").append(entry.name);
  }
  throw UsageError("there is no partitioner '" + std::string(name) + "'", "take one of " + known);
}

std::unique_ptr<Partitioner> make_bsp_partitioner(double width, double height) {
  return std::make_unique<MethodPartitioner>(
      [=](std::span<SamplePoint> sample, const Box& extent, std::uint32_t cells) {
        return scaled_bsp_partition(sample, extent, cells, width, height);
      });
}

std::vector<int> assign_to_ranks(std::span<const double> cell_costs, int ranks) {
  std::vector<std::size_t> by_cost(cell_costs.size());
  std::iota(by_cost.begin(), by_cost.end(), 0);
  std::ranges::stable_sort(by_cost, std::greater(), [&](auto cell) { return cell_costs[cell]; });

  using Load = std::pair<double, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (int rank = 0; rank < ranks; ++rank) loads.emplace(0, rank);

  std::vector<int> rank_of(cell_costs.size());
  for (const std::size_t cell : by_cost) {
    if (cell_costs[cell] <= 0) {
      // The sample missed whatever these hold, so no one rank should get them all.
      rank_of[cell] = static_cast<int>(cell % ranks);
      continue;
    }
    const auto [load, rank] = loads.top();
    loads.pop();
    loads.emplace(load + cell_costs[cell], rank);
    rank_of[cell] = rank;
  }
  return rank_of;
}

}  // namespace geoshard
