#include "movement/combiner.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace geoshard {
namespace {

constexpr std::uint64_t most_memory_bytes = 1 << 30;  // Keeps within the numbers of an IdTable.
constexpr std::size_t steps_in_trial = 4096;

}  // namespace

Combiner::Combiner(const MergeRule& rule, bool may_merge, bool has_text, std::uint64_t memory_bytes,
                   Sink sink)
    : rule_(rule),
      mode_(may_merge ? Mode::trial : Mode::singly),
      has_text_(has_text),
      memory_bytes_(std::min(memory_bytes, most_memory_bytes)),
      sink_(std::move(sink)) {
  if (!may_merge) return;
  // Untouched pages cost nothing, whereas growing would hold the old and the new array at once.
  const std::size_t entry_bytes = sizeof(IdKey) + sizeof(Open) + (has_text ? sizeof(EndTexts) : 0);
  const std::size_t most = (memory_bytes_ / entry_bytes) + step_rows;
  open_.reserve(most);
  first_places_.reserve(most);
  if (has_text) texts_.reserve(most);
}

void Combiner::add(const PositionBatch& batch) {
  if (batch.source != source_) flush();
  source_ = batch.source;
  for (std::size_t begin = 0; begin < batch.size(); begin += step_rows) {
    const std::size_t count = std::min(step_rows, batch.size() - begin);
    if (mode_ != Mode::singly && is_full()) flush();
    if (mode_ == Mode::merging) {
      has_text_ ? add_step<true>(batch, begin, count) : add_step<false>(batch, begin, count);
      continue;
    }
    Piece piece{.source = source_};
    for (std::size_t row = begin; row < begin + count; ++row) {
      piece.id = batch.ids[row];
      piece.first = piece.last = fix_at(batch, row);
      piece.first_text = piece.last_text = carried_.of(batch, row);
      sink_(piece);
    }
    if (mode_ == Mode::trial) try_order(batch, begin, count);
  }
}

void Combiner::flush() {
  for (std::uint32_t number = 0; mode_ == Mode::merging && number < open_.size(); ++number) {
    emit(number);
  }
  open_.clear();
  first_places_.clear();
  texts_.clear();
  text_bytes_ = 0;
}

// A row takes three stages, each `ahead` rows after the one before, so that the memory which one
// stage asks for arrives while other rows are being worked on.
template <bool has_text>
void Combiner::add_step(const PositionBatch& batch, std::size_t begin, std::size_t count) {
  constexpr std::size_t ahead = 12;
  std::array<IdKey, step_rows> keys;
  std::array<std::uint32_t, step_rows> guesses;
  const std::span ids = std::span(batch.ids).subspan(begin);
  for (std::size_t i = 0; i < count + (2 * ahead); ++i) {
    if (i < count) {
      keys[i].assign(ids[i]);
      open_.prefetch_index(keys[i]);
    }
    if (const std::size_t row = i - ahead; row < count) {
      guesses[row] = open_.prefetch_entry(keys[row]);
      if (has_text) __builtin_prefetch(texts_.data() + guesses[row], 1);
    }
    if (const std::size_t row = i - ahead - (ahead / 2); has_text && row < count) {
      if (guesses[row] < texts_.size()) __builtin_prefetch(texts_[guesses[row]].last.data(), 1);
    }
    if (const std::size_t row = i - (2 * ahead); row < count) {
      absorb<has_text>(open_.number_of(ids[row], keys[row], guesses[row]), batch, begin + row,
                       has_text ? carried_.of(batch, begin + row) : Bytes());
    }
  }
}

template <bool has_text>
[[gnu::always_inline]] inline void Combiner::absorb(std::uint32_t number,
                                                    const PositionBatch& batch, std::size_t row,
                                                    Bytes text) {
  Open& open = open_[number];
  // The rare ways make their own, so that this one never has to lie in memory.
  const Fix fix = fix_at(batch, row);
  const bool is_usual = open.fixes > 0 && open.fixes < UINT32_MAX && !rule_.run.day_zone &&
                        rule_.spikes.is_plainly_likely(open.last, fix);
  if (!is_usual && (open.fixes == 0 || fix.time_us < open.last.time_us ||
                    !rule_.appends(open.last, open.fixes, fix_at(batch, row)))) [[unlikely]] {
    return absorb_as_first(number, fix_at(batch, row), text);
  }
  ++open.fixes;
  // Copied as a whole, it would be loaded from narrower stores, which stalls.
  open.last.time_us = batch.times_us[row];
  open.last.place = {batch.lon[row], batch.lat[row]};
  if (has_text) store(texts_[number].last, text);
}

/// The fix starts a new piece or, in rows that run back in time, goes in front of the open one.
void Combiner::absorb_as_first(std::uint32_t number, const Fix& fix, Bytes text) {
  Open& open = open_[number];
  if (open.fixes == 0) {
    first_places_.emplace_back();
    if (has_text_) texts_.emplace_back();
  } else if (fix.time_us >= open.first_time_us || open.fixes == UINT32_MAX ||
             !rule_.joins(fix, {open.first_time_us, first_places_[number]})) {
    emit(number);
    open.fixes = 0;
  }
  if (open.fixes++ == 0) {
    open.last = fix;
    if (has_text_) store(texts_[number].last, text);
  }
  open.first_time_us = fix.time_us;
  first_places_[number] = fix.place;
  if (has_text_) store(texts_[number].first, text);
}

void Combiner::store(std::string& place, Bytes text) {
  constexpr std::size_t allocator_overhead_bytes = 32;
  const std::size_t before = place.capacity();
  place.assign(text);
  if (place.capacity() > before)
    text_bytes_ += place.capacity() - before + allocator_overhead_bytes;
}

void Combiner::emit(std::uint32_t number) {
  const Open& open = open_[number];
  Piece piece{
      open_.id_of(number), open.fixes, {open.first_time_us, first_places_[number]}, open.last};
  piece.source = source_;
  if (has_text_) {
    piece.first_text = texts_[number].first;
    piece.last_text = texts_[number].last;
  }
  sink_(piece);
}

/// Follows the times of the pieces that merging would make.
void Combiner::try_order(const PositionBatch& batch, std::size_t begin, std::size_t count) {
  bool is_interleaved = false;
  for (std::size_t row = begin; row < begin + count; ++row) {
    Open& open = open_[open_.number_of(batch.ids[row])];
    const std::int64_t time_us = batch.times_us[row];
    const bool is_new = open.fixes == 0;
    const bool is_last = time_us >= open.last.time_us;
    const bool joins = !is_new && (is_last ? rule_.run.continues(open.last.time_us, time_us)
                                           : rule_.run.continues(time_us, open.first_time_us));
    is_interleaved = is_interleaved || (joins && !is_last && time_us >= open.first_time_us &&
                                        open.first_time_us < open.last.time_us);
    if (!is_new) ++(joins ? joins_ : breaks_);
    if (!joins || is_last) open.last.time_us = time_us;
    if (!joins || !is_last) open.first_time_us = time_us;
    open.fixes = 1;
  }
  if (!is_interleaved && joins_ + breaks_ < steps_in_trial) return;
  flush();
  mode_ = is_interleaved || joins_ < 2 * breaks_ ? Mode::singly : Mode::merging;
}

bool Combiner::is_full() const {
  const std::uint64_t held_bytes = open_.peak_bytes(step_rows) +
                                   (first_places_.size() * sizeof(Point)) +
                                   (texts_.size() * sizeof(EndTexts)) + text_bytes_;
  return held_bytes > memory_bytes_;
}

}  // namespace geoshard
