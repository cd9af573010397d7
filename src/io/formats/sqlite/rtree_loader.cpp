#include "io/formats/sqlite/rtree_loader.hpp"

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <limits>
#include <utility>

#include "core/bytes.hpp"
#include "core/numbers/float_bounds.hpp"
#include "core/quoting.hpp"

namespace geoshard::sqlite {
namespace {

// A node is its depth, if it is the root, its number of cells, and the cells, all big-endian.
constexpr std::size_t header_bytes = 4;
constexpr std::int64_t root = 1;
constexpr float infinity = std::numeric_limits<float>::infinity();

std::size_t groups_of(std::size_t size, std::size_t count) { return (count + size - 1) / size; }

template <class T, class Visitor>
void for_each_group(std::span<T> all, std::size_t size, const Visitor& visit) {
  for (std::size_t first = 0; first < all.size(); first += size) {
    visit(all.subspan(first, std::min(size, all.size() - first)));
  }
}

template <class Range, class Key>
void sort_by(Range& range, const Key& key) {
  boost::sort::pdqsort_branchless(range.begin(), range.end(),
                                  [&](const auto& a, const auto& b) { return key(a) < key(b); });
}

}  // namespace

RtreeLoader::RtreeLoader(Database& database, const std::string& tree, std::uint64_t memory_bytes)
    : insert_node_(database, "REPLACE INTO " + sql_name(tree + "_node") + " VALUES (?, ?)"),
      insert_leaf_(database, "INSERT INTO " + sql_name(tree + "_rowid") + " VALUES (?, ?)"),
      insert_parent_(database, "INSERT INTO " + sql_name(tree + "_parent") + " VALUES (?, ?)"),
      node_bytes_(std::stoul(
          select(database, "SELECT length(data) FROM " + sql_name(tree + "_node")).at(0))),
      cells_per_node_((node_bytes_ - header_bytes) / sizeof(Cell)),
      // A level grows by doubling, and is packed beside a list of who holds each cell.
      cells_per_run_(std::max<std::uint64_t>(memory_bytes / 3 / sizeof(Cell),
                                             cells_per_node_ * cells_per_node_)),
      levels_(1) {}

void RtreeLoader::add(std::int64_t id, const Box& box) {
  add_at(0, {id, float_at_most(box.min_x), float_at_least(box.max_x), float_at_most(box.min_y),
             float_at_least(box.max_y)});
  for (std::size_t level = 0; levels_[level].size() >= cells_per_run_; ++level) pack(level);
}

void RtreeLoader::finish() {
  std::size_t level = 0;
  for (; level + 1 < levels_.size() || levels_[level].size() > cells_per_node_; ++level)
    pack(level);
  write_node(root, levels_[level], level);
  for (const Cell& cell : levels_[level]) holders(level).run(cell.id, root);
}

void RtreeLoader::add_at(std::size_t level, const Cell& cell) {
  if (level == levels_.size()) levels_.emplace_back();
  levels_[level].push_back(cell);
}

void RtreeLoader::pack(std::size_t level) {
  const std::span<Cell> cells = levels_[level];
  const std::size_t nodes = groups_of(cells_per_node_, cells.size());
  const auto nodes_per_strip = static_cast<std::size_t>(std::ceil(std::sqrt(nodes)));
  std::vector<std::pair<std::int64_t, std::int64_t>> held_by;
  held_by.reserve(cells.size());

  sort_by(cells, [](const Cell& cell) { return cell.min_x; });
  for_each_group(cells, nodes_per_strip * cells_per_node_, [&](std::span<Cell> strip) {
    sort_by(strip, [](const Cell& cell) { return cell.min_y; });
    for_each_group(strip, cells_per_node_, [&](std::span<Cell> node) {
      add_at(level + 1, write_node(++last_node_, node));
      for (const Cell& cell : node) held_by.emplace_back(cell.id, last_node_);
    });
  });
  levels_[level].clear();

  // In the order of its key, a table only grows at its end.
  sort_by(held_by, [](const auto& entry) { return entry.first; });
  for (const auto& [id, node] : held_by) holders(level).run(id, node);
}

RtreeLoader::Cell RtreeLoader::write_node(std::int64_t number, std::span<const Cell> cells,
                                          std::size_t depth) {
  node_.clear();
  put(node_, __builtin_bswap16(depth));
  put(node_, __builtin_bswap16(cells.size()));
  Cell all{number, infinity, -infinity, infinity, -infinity};
  for (const Cell& cell : cells) {
    put(node_, __builtin_bswap64(cell.id));
    for (const float bound : {cell.min_x, cell.max_x, cell.min_y, cell.max_y}) {
      put(node_, __builtin_bswap32(std::bit_cast<std::uint32_t>(bound)));
    }
    all = {number, std::min(all.min_x, cell.min_x), std::max(all.max_x, cell.max_x),
           std::min(all.min_y, cell.min_y), std::max(all.max_y, cell.max_y)};
  }
  node_.resize(node_bytes_);
  insert_node_.run(number, Blob{node_});
  return all;
}

}  // namespace geoshard::sqlite
