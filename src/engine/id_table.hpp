#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "core/hash.hpp"
#include "core/system/huge_pages.hpp"

namespace geoshard {

/// An id in a form that is quick to compare. It holds all of an id of up to 16 bytes.
struct IdKey {
  static constexpr std::size_t inline_bytes = 16;

  [[gnu::always_inline]] void assign(Bytes id) {
    const std::size_t size = id.size();
    if (size >= 8) {
      head = size > inline_bytes ? hash_bytes(id) : load<std::uint64_t>(id.data());
      tail = load<std::uint64_t>(id.data() + size - 8);
    } else if (size >= 4) {
      head = load<std::uint32_t>(id.data());
      tail = load<std::uint32_t>(id.data() + size - 4);
    } else {
      head = tail = 0;
      for (const char byte : id) head = (head << 8) | static_cast<unsigned char>(byte);
    }
    size_class = static_cast<std::uint32_t>(std::min(size, inline_bytes + 1));
    const std::uint64_t sum =
        ((head + size_class) * 0xbf58476d1ce4e5b9) + (tail * 0x94d049bb133111eb);
    hash = ((sum ^ (sum >> 32)) * 0x9e3779b97f4a7c15) >> 32;
  }

  std::uint64_t head;
  std::uint64_t tail;
  std::uint32_t size_class;
  std::uint32_t hash;
};

/// Values by id, numbered from 0 in order of first sight; fewer than 2^24 of them.
///
/// A look-up costs what it misses of the cache. So the index is small enough to stay there, and a
/// key lies beside its value, where one prefetch brings both.
template <class Value>
class IdTable {
 public:
  void reserve(std::size_t entries) { entries_.reserve(entries); }

  void prefetch_index(const IdKey& key) const { __builtin_prefetch(&index_[key.hash & mask_]); }

  /// Prefetches the entry that is most likely the key's, and returns its number or `size()`.
  std::uint32_t prefetch_entry(const IdKey& key) const {
    const std::uint32_t word = index_[next_match(key, key.hash & mask_)];
    const std::uint32_t number = word == vacant ? size() : word & number_mask;
    __builtin_prefetch(entries_.data() + number, 1);
    return number;
  }

  /// Adds a default value if the key is new. A right `guess` saves the search.
  std::uint32_t number_of(Bytes id, const IdKey& key, std::uint32_t guess) {
    return guess < size() && holds(guess, id, key) ? guess : search(id, key);
  }

  std::uint32_t number_of(Bytes id) {
    IdKey key;
    key.assign(id);
    return search(id, key);
  }

  /// `number_of` for each id. A look-up takes three stages, each `ahead` ids after the one before,
  /// so that the memory which one stage asks for arrives while other ids are being worked on.
  void number_all(std::span<const Bytes> ids, std::span<std::uint32_t> numbers) {
    constexpr std::size_t ahead = 12;
    std::array<IdKey, 32> keys;
    for (std::size_t i = 0; i < ids.size() + (2 * ahead); ++i) {
      if (i < ids.size()) {
        keys[i % keys.size()].assign(ids[i]);
        prefetch_index(keys[i % keys.size()]);
      }
      if (const std::size_t at = i - ahead; at < ids.size()) {
        numbers[at] = prefetch_entry(keys[at % keys.size()]);
      }
      if (const std::size_t at = i - (2 * ahead); at < ids.size()) {
        numbers[at] = number_of(ids[at], keys[at % keys.size()], numbers[at]);
      }
    }
  }

  Value& operator[](std::uint32_t number) { return entries_[number].value; }

  Bytes id_of(std::uint32_t number) const {
    return {ids_.data() + bounds_[number], bounds_[number + 1] - bounds_[number]};
  }

  std::uint32_t size() const { return entries_.size(); }

  /// The most that it holds on the way to `more` further entries, if those are reserved.
  std::size_t peak_bytes(std::size_t more) const {
    const std::size_t words = index_.size() * (is_crowded_with(size() + more) ? 3 : 1);
    return (words * sizeof(std::uint32_t)) + ((size() + more) * sizeof(Entry)) +
           (2 * (ids_.size() + (bounds_.size() * sizeof(std::size_t))));
  }

  /// Keeps its memory.
  void clear() {
    std::ranges::fill(index_, vacant);
    entries_.clear();
    ids_.clear();
    bounds_.resize(1);
  }

 private:
  // A word of the index is an entry's number under the top byte of its hash.
  static constexpr std::uint32_t number_mask = (1U << 24) - 1;
  static constexpr std::uint32_t vacant = UINT32_MAX;
  static constexpr std::size_t first_words = 1024;

  struct Entry {
    IdKey key;
    Value value;
  };

  bool holds(std::uint32_t number, Bytes id, const IdKey& key) const {
    const IdKey& own = entries_[number].key;
    return own.head == key.head && own.tail == key.tail && own.size_class == key.size_class &&
           (id.size() <= IdKey::inline_bytes || id == id_of(number));
  }

  /// From `at` on, the first word that is vacant or may be the key's.
  std::size_t next_match(const IdKey& key, std::size_t at) const {
    while ((index_[at] ^ key.hash) > number_mask && index_[at] != vacant) at = (at + 1) & mask_;
    return at;
  }

  std::uint32_t search(Bytes id, const IdKey& key) {
    std::size_t at = next_match(key, key.hash & mask_);
    for (; index_[at] != vacant; at = next_match(key, (at + 1) & mask_)) {
      if (holds(index_[at] & number_mask, id, key)) return index_[at] & number_mask;
    }
    index_[at] = (key.hash & ~number_mask) | size();
    entries_.push_back({key, Value()});
    ids_ += id;
    bounds_.push_back(ids_.size());
    if (is_crowded_with(size())) grow();
    return size() - 1;
  }

  bool is_crowded_with(std::size_t entries) const { return entries * 2 > index_.size(); }

  void grow() {
    index_.assign(2 * index_.size(), vacant);
    mask_ = index_.size() - 1;
    for (std::uint32_t number = 0; number < size(); ++number) {
      const std::uint32_t hash = entries_[number].key.hash;
      std::size_t at = hash & mask_;
      while (index_[at] != vacant) at = (at + 1) & mask_;
      index_[at] = (hash & ~number_mask) | number;
    }
  }

  HugeVector<std::uint32_t> index_ = HugeVector<std::uint32_t>(first_words, vacant);
  std::size_t mask_ = first_words - 1;
  HugeVector<Entry> entries_;
  std::string ids_;
  std::vector<std::size_t> bounds_ = {0};
};

}  // namespace geoshard
