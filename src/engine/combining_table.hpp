#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <utility>

#include "core/aggregates.hpp"
#include "core/key_codec.hpp"
#include "core/system/huge_pages.hpp"
#include "engine/id_table.hpp"

namespace geoshard {

/// A hash table that combines a rank's values by key before they travel. It grows while the budget,
/// which several may share, allows that; afterwards it empties itself into its sink whenever it is
/// full. So the sink may get a key many times, and in any order.
///
/// See key_codec.hpp for a `Key`, which also needs `==`, and aggregates.hpp for a `Value`.
template <class Key, class Value, bool = codec::has_text<Key>()>
class CombiningTable {
 public:
  using Sink = std::function<void(const Key&, Value&&)>;

  CombiningTable(std::int64_t& free_bytes, Sink sink)
      : free_bytes_(free_bytes), sink_(std::move(sink)), slots_(256) {}

  /// Calls `update(value, row)` with the value of `key_of(row)`, for each row below `count`.
  /// Looking ahead makes that faster than a row at a time, once the table outgrows the cache.
  template <class KeyOf, class Update>
  void update_all(std::size_t count, const KeyOf& key_of, const Update& update) {
    for (std::size_t row = 0; row < count;) {
      if (heap_bytes_ > 0 && free_bytes_ < 0) flush();
      // In a table that fits the cache, time goes to mispredicted collisions, so it is kept sparse.
      if (used_ >= slots_.size() / (slots_.size() < (1 << 15) ? 8 : 2)) make_room();
      // However many of these are new, the table stays at most five eighths full.
      const std::size_t end = std::min({count, row + (slots_.size() / 8), row + step_rows});
      const Finder finder(slots_);
      std::size_t used = used_;
      std::size_t grown_bytes = 0;
      std::array<std::size_t, step_rows> homes;
      for (std::size_t i = 0; i < end - row; ++i)
        finder.prefetch(homes[i] = finder.home(key_of(row + i)));
      for (const std::size_t* home = homes.data(); row < end; ++row, ++home) {
        const Key key = key_of(row);
        Value& value = key == Key() ? value_of_default_key() : finder.find(key, *home, used);
        grown_bytes -= heap_bytes_of(value);
        update(value, row);
        grown_bytes += heap_bytes_of(value);
      }
      used_ = used;
      heap_bytes_ += grown_bytes;
      free_bytes_ -= grown_bytes;
    }
  }

  void flush() {
    for (Slot& slot : slots_) {
      if (slot.key == Key()) continue;
      sink_(slot.key, std::move(slot.value));
      slot = {};
    }
    if (std::exchange(has_default_key_, false)) sink_(Key(), std::exchange(of_default_key_, {}));
    used_ = 0;
    free_bytes_ += std::exchange(heap_bytes_, 0);
  }

 private:
  static constexpr std::size_t step_rows = 256;

  /// Vacant if it has the default key, whose value is therefore kept apart.
  struct Slot {
    [[no_unique_address]] Value value{};  // The key may use its padding.
    Key key{};
  };

  /// A copy in local variables is not read again after every store to the table.
  struct Finder {
    Slot* slots;
    std::size_t mask;
    int shift;

    explicit Finder(HugeVector<Slot>& all)
        : slots(all.data()), mask(all.size() - 1), shift(std::countl_zero(mask)) {}

    [[gnu::always_inline]] std::size_t home(const Key& key) const {
      std::uint64_t hash = 0;
      codec::for_each_leaf(key, [&hash]<class T>(T leaf) {
        hash *= 0xbf58476d1ce4e5b9;
        hash += std::bit_cast<typename codec::OrderedNumber<T>::Bits>(leaf);
      });
      return ((hash ^ (hash >> 31)) * 0x9e3779b97f4a7c15) >> shift;
    }

    [[gnu::always_inline]] void prefetch(std::size_t home) const {
      const Slot* const slot = slots + home;
      __builtin_prefetch(slot, 1, 2);
      if (64 % sizeof(Slot) != 0)
        __builtin_prefetch(reinterpret_cast<const char*>(slot + 1) - 1, 1, 2);
    }

    [[gnu::always_inline]] Value& find(const Key& key, std::size_t home, std::size_t& used) const {
      for (std::size_t i = home;; i = (i + 1) & mask) {
        if (slots[i].key == key) return slots[i].value;
        if (slots[i].key != Key()) continue;
        ++used;
        slots[i].key = key;
        return slots[i].value;
      }
    }
  };

  Value& value_of_default_key() {
    has_default_key_ = true;
    return of_default_key_;
  }

  void make_room() {
    const auto bytes = static_cast<std::int64_t>(slots_.size() * sizeof(Slot));
    // While it grows, the table is there in both sizes.
    if (2 * bytes > free_bytes_) return flush();
    free_bytes_ -= bytes;
    HugeVector<Slot> old = std::exchange(slots_, HugeVector<Slot>(2 * slots_.size()));
    const Finder finder(slots_);
    used_ = 0;
    for (Slot& slot : old) {
      if (slot.key != Key())
        finder.find(slot.key, finder.home(slot.key), used_) = std::move(slot.value);
    }
  }

  std::int64_t& free_bytes_;
  Sink sink_;
  HugeVector<Slot> slots_;
  std::size_t used_ = 0;
  std::size_t heap_bytes_ = 0;
  Value of_default_key_{};
  bool has_default_key_ = false;
};

/// The same for keys that hold text, and need no `==`.
template <class Key, class Value>
class CombiningTable<Key, Value, true> {
 public:
  using Sink = std::function<void(const Key&, Value&&)>;

  CombiningTable(std::int64_t& free_bytes, Sink sink)
      : free_bytes_(free_bytes), sink_(std::move(sink)) {}

  template <class KeyOf, class Update>
  void update_all(std::size_t count, const KeyOf& key_of, const Update& update) {
    for (std::size_t row = 0; row < count; ++row) {
      const Key key = key_of(row);
      const Bytes id = id_of(key);
      const std::uint32_t known = values_.size();
      Value& value = values_[values_.number_of(id)];
      const std::size_t before = heap_bytes_of(value);
      update(value, row);
      // Its arrays are there in two sizes while they grow.
      const std::size_t entry_bytes = 3 * (sizeof(IdKey) + sizeof value + id.size() + 16);
      const std::size_t grown_bytes =
          heap_bytes_of(value) - before + (values_.size() > known ? entry_bytes : 0);
      held_bytes_ += grown_bytes;
      free_bytes_ -= grown_bytes;
      if (free_bytes_ < 0 || values_.size() == most_keys) flush();
    }
  }

  void flush() {
    for (std::uint32_t number = 0; number < values_.size(); ++number) {
      const Bytes id = values_.id_of(number);
      if constexpr (std::is_same_v<Key, Bytes>) {
        sink_(id, std::move(values_[number]));
      } else {
        sink_(decoded<Key>(id), std::move(values_[number]));
      }
    }
    values_ = {};
    free_bytes_ += std::exchange(held_bytes_, 0);
  }

 private:
  static constexpr std::uint32_t most_keys = 1 << 23;  // Keeps within the numbers of an IdTable.

  Bytes id_of(const Key& key) {
    if constexpr (std::is_same_v<Key, Bytes>) return key;
    id_.resize(encoded_size(key));
    encode_at(id_.data(), key);
    return id_;
  }

  std::int64_t& free_bytes_;
  Sink sink_;
  IdTable<Value> values_;
  std::size_t held_bytes_ = 0;
  std::string id_;
};

}  // namespace geoshard
