#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/records.hpp"
#include "engine/sampler.hpp"
#include "movement/cells.hpp"

namespace geoshard {

/// Plans cells for work that the ranks tell of piece by piece.
class CellPlanner {
 public:
  explicit CellPlanner(Job& job) : job_(job), sampler_(job.comm(), least_sample) {}

  /// `bytes` is what the piece takes while its cell is worked on.
  void offer(std::int64_t time, const Box& reach, std::uint64_t bytes);

  /// Collective. Makes as few cells as keep the ranks busy and fit in memory.
  SpaceTimeCells plan(std::int64_t shortest_slab = 0, std::int64_t useful_slab = 0);

 private:
  static constexpr std::size_t least_sample = 8192;

  Job& job_;
  Sampler<CellWork> sampler_;
  std::uint64_t bytes_ = 0;
};

/// Takes records of one type to the ranks of their cells.
template <class Record>
class CellPost {
 public:
  CellPost(Job& job, const SpaceTimeCells& cells)
      : job_(job),
        ranks_(cells.ranks),
        outgoing_(job.pool(), job.comm().size()),
        own_(job.pool(), std::max<std::size_t>(1, std::ranges::count(ranks_, job.comm().rank()))) {
    for (std::uint32_t cell = 0; cell < ranks_.size(); ++cell) {
      bucket_of_.push_back(own_cells_.size());
      if (ranks_[cell] == job.comm().rank()) own_cells_.push_back(cell);
    }
  }

  void send(std::uint32_t cell, const Record& record) {
    if (ranks_[cell] == job_.comm().rank()) return push_record(own_, bucket_of_[cell], record);
    push_record(outgoing_, ranks_[cell], std::tie(cell, record));
  }

  /// Collective.
  void deliver() {
    using Letter = std::pair<std::uint32_t, Record>;
    shuffle_records<Letter>(job_.comm(), outgoing_,
                            [this](const Letter& letter) { send(letter.first, letter.second); });
  }

  const std::vector<std::uint32_t>& own_cells() const { return own_cells_; }

  /// Those of one sender come in order.
  template <class Visit>
  void drain(std::uint32_t cell, const Visit& visit) {
    drain_records<Record>(own_, bucket_of_[cell], visit);
  }

 private:
  Job& job_;
  const std::vector<int>& ranks_;
  Buckets outgoing_;
  Buckets own_;
  std::vector<std::uint32_t> bucket_of_;
  std::vector<std::uint32_t> own_cells_;
};

}  // namespace geoshard
