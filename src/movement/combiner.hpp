#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/system/huge_pages.hpp"
#include "engine/id_table.hpp"
#include "io/read/positions/positions.hpp"
#include "movement/carried_text.hpp"
#include "movement/piece.hpp"
#include "movement/run_rule.hpp"

namespace geoshard {

inline Fix fix_at(const PositionBatch& batch, std::size_t row) {
  return {batch.times_us[row], {batch.lon[row], batch.lat[row]}};
}

/// Merges fixes into pieces as they are read, so that few records need to be shuffled.
///
/// It keeps one open piece per vehicle, which is all that rows in time order need, oldest or newest
/// first. Whether a fix is a spike depends on its neighbours in time, so pieces are of use only if
/// no other fix of the vehicle falls within them. The first rows are therefore a trial, and unless
/// they are in order, all fixes are handed over singly.
class Combiner {
 public:
  using Sink = std::function<void(const Piece&)>;

  /// Without `may_merge` there is not even a trial.
  Combiner(const MergeRule& rule, bool may_merge, bool has_text, std::uint64_t memory_bytes,
           Sink sink);

  void add(const PositionBatch& batch);

  /// Hands over the open pieces.
  void flush();

  bool keeps_every_fix() const { return mode_ == Mode::singly; }

 private:
  enum class Mode : std::uint8_t { trial, merging, singly };

  /// Memory is checked this often.
  static constexpr std::size_t step_rows = 512;

  /// What most rows touch of an open piece. With its key it fills one cache line.
  struct Open {
    Fix last;
    std::int64_t first_time_us = 0;
    std::uint32_t fixes = 0;
  };

  struct EndTexts {
    std::string first;
    std::string last;
  };

  template <bool has_text>
  void add_step(const PositionBatch& batch, std::size_t begin, std::size_t count);
  template <bool has_text>
  void absorb(std::uint32_t number, const PositionBatch& batch, std::size_t row, Bytes text);
  void absorb_as_first(std::uint32_t number, const Fix& fix, Bytes text);
  void store(std::string& place, Bytes text);
  void emit(std::uint32_t number);
  void try_order(const PositionBatch& batch, std::size_t begin, std::size_t count);
  bool is_full() const;

  MergeRule rule_;
  Mode mode_;
  bool has_text_;
  std::uint64_t memory_bytes_;
  Sink sink_;

  IdTable<Open> open_;
  HugeVector<Point> first_places_;
  HugeVector<EndTexts> texts_;
  std::uint64_t text_bytes_ = 0;
  CarriedText carried_;

  std::uint32_t source_ = 0;

  // Of the trial.
  std::size_t joins_ = 0;
  std::size_t breaks_ = 0;
};

}  // namespace geoshard
