#include "engine/sorter.hpp"

#include <algorithm>
#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cstring>
#include <deque>
#include <optional>
#include <utility>

#include "core/hash.hpp"
#include "engine/buckets.hpp"
#include "engine/chunk_size.hpp"
#include "engine/shuffle.hpp"
#include "mpi/messages.hpp"

namespace geoshard {
namespace {

constexpr std::size_t sample_size = 512;
constexpr std::size_t least_buffer_bytes = 8 << 10;

/// In memory, on disk and between ranks: the two sizes, the key, the value.
struct Record {
  static constexpr std::size_t header_bytes = 8;

  static Record at(const char* start) {
    const Bytes key(start + header_bytes, load<std::uint32_t>(start));
    return {key, {key.data() + key.size(), load<std::uint32_t>(start + 4)}};
  }

  std::size_t size() const { return header_bytes + key.size() + value.size(); }

  void copy_to(char* start) const {
    const std::array sizes = {static_cast<std::uint32_t>(key.size()),
                              static_cast<std::uint32_t>(value.size())};
    std::memcpy(start, &sizes, header_bytes);
    start += header_bytes;
    if (key.data() + key.size() == value.data()) {
      std::copy_n(key.data(), key.size() + value.size(), start);
    } else {
      std::ranges::copy(value, std::ranges::copy(key, start).out);
    }
  }

  auto operator<=>(const Record&) const = default;

  Bytes key;
  Bytes value;
};

template <class Visitor>
void visit_records(Bytes records, const Visitor& visitor) {
  while (!records.empty()) {
    const Record record = Record::at(records.data());
    visitor(record.key, record.value);
    records.remove_prefix(record.size());
  }
}

std::size_t buffer_bytes(const MemoryPool& pool, std::size_t buffers) {
  return std::clamp<std::uint64_t>(pool.limit_bytes() / 8 / buffers, least_buffer_bytes,
                                   most_chunk_bytes);
}

class RunReader {
 public:
  RunReader(const ScratchFile& file, std::uint64_t begin, std::uint64_t end,
            std::size_t block_bytes)
      : file_(file), next_(begin), end_(end), block_bytes_(block_bytes) {}

  bool advance() {
    if (unread_.empty() && next_ == end_) return false;
    have(Record::header_bytes);
    have(Record::header_bytes + load<std::uint32_t>(unread_.data()) +
         load<std::uint32_t>(unread_.data() + 4));
    record = Record::at(unread_.data());
    unread_.remove_prefix(record.size());
    return true;
  }

  Record record;

 private:
  void have(std::size_t size) {
    if (unread_.size() >= size) return;
    next_ -= unread_.size();
    buffer_.resize(std::min<std::uint64_t>(std::max(size, block_bytes_), end_ - next_));
    file_.read(next_, buffer_.size(), buffer_.data());
    next_ += buffer_.size();
    unread_ = buffer_;
  }

  const ScratchFile& file_;
  std::uint64_t next_;
  std::uint64_t end_;
  std::size_t block_bytes_;
  std::string buffer_;
  Bytes unread_;
};

}  // namespace

Sorter::Sorter(MemoryPool& pool) : Spillable(pool), file_(pool) {}

void Sorter::add(Bytes key, Bytes value) {
  // The entries are made only for sorting, but their room is set aside from the start.
  constexpr std::size_t entries_at_once = 128;
  if (records_in_memory_ % entries_at_once == 0) acquire(entries_at_once * sizeof(Entry));

  const Record record{key, value};
  if (blocks_.empty() || blocks_.back().capacity - blocks_.back().size < record.size()) {
    const std::size_t capacity = std::max(record.size(), buffer_bytes(pool(), 4));
    acquire(capacity);
    blocks_.push_back({std::make_unique_for_overwrite<char[]>(capacity), capacity});
  }
  Block& block = blocks_.back();
  char* const start = block.data.get() + block.size;
  record.copy_to(start);
  block.size += record.size();
  ++records_in_memory_;
  ++size_;
  value_bytes_ += value.size();
  note_key(key, record.size());
  latest_key_ = {start + Record::header_bytes, key.size()};
}

void Sorter::note_key(Bytes key, std::size_t record_bytes) {
  if (size_ == 1) {
    first_key_ = key;
    // By the count alone, ranks with like data would all err the same way, and the errors add up.
    seed_ = hash_bytes(key.substr(0, 32));
  } else if (keys_rise_) {
    keys_rise_ = latest_key_ < key;
  }

  key = key.substr(0, 256);
  if (sample_.size() < sample_size) {
    sample_.push_back({std::string(key), record_bytes});
    return;
  }
  const auto slot = (__uint128_t{mix(size_ + seed_)} * size_) >> 64;
  if (slot < sample_size) sample_[slot] = {std::string(key), record_bytes};
}

void Sorter::forget_keys() {
  size_ = 0;
  value_bytes_ = 0;
  sample_.clear();
  keys_rise_ = true;
  first_key_.clear();
  latest_key_ = {};
}

void Sorter::visit_memory_in_order(RecordVisitor visitor) {
  if (keys_rise_) {
    for (const Block& block : blocks_) visit_records({block.data.get(), block.size}, visitor);
    return;
  }
  std::vector<Entry> entries;
  entries.reserve(records_in_memory_);
  for (const Block& block : blocks_) {
    visit_records({block.data.get(), block.size}, [&entries](Bytes key, Bytes /*value*/) {
      std::array<char, 16> start{};
      key.copy(start.data(), start.size());
      entries.push_back({__builtin_bswap64(load<std::uint64_t>(start.data())),
                         __builtin_bswap64(load<std::uint64_t>(start.data() + 8)),
                         key.data() - Record::header_bytes});
    });
  }
  const auto start_of = [](const Entry& entry) {
    return (static_cast<__uint128_t>(entry.high) << 64) | entry.low;
  };
  boost::sort::pdqsort_branchless(
      entries.begin(), entries.end(),
      [start_of](const Entry& a, const Entry& b) { return start_of(a) < start_of(b); });

  // Ties are broken only now, when their records have been asked for and need not be waited for.
  constexpr std::ptrdiff_t ahead = 24;
  auto fetched = entries.begin();
  for (auto next = entries.begin(); next != entries.end();) {
    const auto ties_end = std::find_if(next + 1, entries.end(), [&](const Entry& entry) {
      return start_of(entry) != start_of(*next);
    });
    for (; fetched != entries.end() && fetched - ties_end < ahead; ++fetched)
      prefetch_record(fetched->record);
    if (ties_end - next > 1) {
      boost::sort::pdqsort(next, ties_end, [](const Entry& a, const Entry& b) {
        return Record::at(a.record) < Record::at(b.record);
      });
    }
    for (; next != ties_end; ++next) {
      const Record record = Record::at(next->record);
      visitor(record.key, record.value);
    }
  }
}

void Sorter::forget_memory() {
  blocks_.clear();
  records_in_memory_ = 0;
  release(held_bytes());
}

Sorter::Run Sorter::write_run(FunctionRef<void(RecordVisitor)> records) {
  const std::uint64_t begin = file_.size();
  const std::size_t full_bytes = buffer_bytes(pool(), 4);
  std::string buffer;
  records([&](Bytes key, Bytes value) {
    buffer.append(key.data() - Record::header_bytes, Record{key, value}.size());
    if (buffer.size() < full_bytes) return;
    file_.append(buffer);
    buffer.clear();
  });
  file_.append(buffer);
  return {begin, file_.size()};
}

void Sorter::spill() {
  if (!blocks_.empty()) {
    latest_key_ = spilled_key_ = std::string(latest_key_);
    const Run run = write_run([this](RecordVisitor write) { visit_memory_in_order(write); });
    if (keys_rise_ && !runs_.empty()) {
      runs_.back().end = run.end;
    } else {
      runs_.push_back(run);
    }
  }
  forget_memory();
}

void Sorter::merge(std::span<const Run> runs, RecordVisitor visitor) const {
  std::deque<RunReader> readers;
  std::vector<RunReader*> heap;
  for (const Run& run : runs) {
    RunReader& reader =
        readers.emplace_back(file_, run.begin, run.end, buffer_bytes(pool(), runs.size()));
    if (reader.advance()) heap.push_back(&reader);
  }
  const auto later = [](const RunReader* a, const RunReader* b) { return b->record < a->record; };
  std::ranges::make_heap(heap, later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, later);
    visitor(heap.back()->record.key, heap.back()->record.value);
    if (heap.back()->advance()) {
      std::ranges::push_heap(heap, later);
    } else {
      heap.pop_back();
    }
  }
}

void Sorter::drain(RecordVisitor visitor) {
  if (runs_.empty()) {
    draining_ = true;
    visit_memory_in_order(visitor);
    draining_ = false;
    forget_memory();
  } else {
    spill();
    const std::size_t fan_in =
        std::max<std::uint64_t>(pool().limit_bytes() / 8 / least_buffer_bytes, 2);
    std::size_t first = 0;
    for (; runs_.size() - first > fan_in; first += fan_in) {
      const auto some = std::span(runs_).subspan(first, fan_in);
      runs_.push_back(write_run([&](RecordVisitor write) { merge(some, write); }));
    }
    merge(std::span(runs_).subspan(first), visitor);
    runs_.clear();
  }
  forget_keys();
}

/// The visitor may add the records again, here or elsewhere. The pool forgets the old blocks at
/// once, since they are freed as fast as new ones fill.
void Sorter::drain_in_any_order(RecordVisitor visitor) {
  std::vector<Block> blocks = std::exchange(blocks_, {});
  const std::vector<Run> runs = std::exchange(runs_, {});
  forget_memory();
  forget_keys();
  for (Block& block : blocks) {
    visit_records({block.data.get(), block.size}, visitor);
    block.data.reset();
  }
  for (const Run& run : runs) merge({&run, 1}, visitor);
}

bool Sorter::is_in_rank_order(const Comm& comm) const {
  constexpr std::size_t longest_key_bytes = 256;
  const bool has_short_keys = std::max(first_key_.size(), latest_key_.size()) <= longest_key_bytes;
  if (comm.any(!keys_rise_ || !has_short_keys)) return false;
  std::vector<std::string> own_ends;
  if (size_ > 0) own_ends = {first_key_, std::string(latest_key_)};
  std::optional<std::string> greatest;
  bool overlaps = false;
  for (const std::vector<std::string>& ends : geoshard::gather(comm, own_ends)) {
    if (ends.empty()) continue;
    overlaps = overlaps || ends.front() <= greatest;
    greatest = ends.back();
  }
  return !comm.any(overlaps);
}

void Sorter::put_in_rank_order(const Comm& comm, std::uint64_t most_bytes) {
  if (comm.any(value_bytes_ > most_bytes) || !is_in_rank_order(comm)) distribute(comm);
}

void Sorter::distribute(const Comm& comm, std::size_t (*group_bytes)(Bytes)) {
  if (comm.size() == 1) return;
  for (WeightedKey& one : sample_) one.weight = one.weight * size_ / sample_.size();
  std::vector<std::string> borders = find_splitters(comm, pool(), sample_);
  if (group_bytes != nullptr) {
    for (std::string& border : borders) border.resize(group_bytes(border));
  }
  move_between(comm, borders);
}

void Sorter::move_between(const Comm& comm, const std::vector<std::string>& borders) {
  if (comm.size() == 1) return;
  Buckets outgoing(pool(), comm.size());
  drain_in_any_order([&](Bytes key, Bytes value) {
    const std::size_t rank = std::ranges::upper_bound(borders, key, std::less()) - borders.begin();
    if (std::cmp_equal(rank, comm.rank())) return add(key, value);
    outgoing.push_bytes(rank, {key.data() - Record::header_bytes, Record{key, value}.size()});
  });
  shuffle(comm, outgoing, [this](Bytes chunk) {
    visit_records(chunk, [this](Bytes key, Bytes value) { add(key, value); });
  });
}

}  // namespace geoshard
