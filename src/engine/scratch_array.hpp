#pragma once

#include <cstdint>
#include <span>

#include "core/bytes.hpp"
#include "engine/job.hpp"
#include "engine/scratch_file.hpp"

namespace geoshard {

/// Memory that can grow without end: past a limit it is a mapped file in the scratch folder.
class ScratchMemory {
 public:
  ScratchMemory(MemoryPool& pool, std::uint64_t limit_bytes)
      : file_(pool), limit_bytes_(limit_bytes) {}
  ScratchMemory(const ScratchMemory&) = delete;
  ScratchMemory& operator=(const ScratchMemory&) = delete;
  ~ScratchMemory() { release(); }

  char* data() const { return data_; }
  std::size_t capacity() const { return capacity_; }

  /// Keeps the first `used_bytes`.
  void grow(std::size_t least_bytes, std::size_t used_bytes);

 private:
  void release();

  ScratchFile file_;
  std::uint64_t limit_bytes_;
  char* data_ = nullptr;
  std::size_t capacity_ = 0;
};

/// An array for what is needed whole and nearly always small, such as one object's fixes.
template <Flat T>
class ScratchArray {
 public:
  /// It holds in memory at most one of so many `shares` of the job's working memory.
  explicit ScratchArray(Job& job, std::uint64_t shares = 16)
      : memory_(job.pool(), job.working_bytes() / shares) {}

  T* begin() const { return reinterpret_cast<T*>(memory_.data()); }
  T* end() const { return begin() + size_; }
  T& operator[](std::size_t index) const { return begin()[index]; }
  T& back() const { return begin()[size_ - 1]; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::span<T> all() const { return {begin(), size_}; }

  /// New items have no value yet.
  void resize(std::size_t size) {
    if (size * sizeof(T) > memory_.capacity()) memory_.grow(size * sizeof(T), size_ * sizeof(T));
    size_ = size;
  }

  void clear() { size_ = 0; }

  void push_back(T item) {
    resize(size_ + 1);
    back() = item;
  }

  /// Whole items, which need not be aligned.
  void append(Bytes items) {
    resize(size_ + (items.size() / sizeof(T)));
    items.copy(reinterpret_cast<char*>(end()) - items.size(), items.size());
  }

 private:
  ScratchMemory memory_;
  std::size_t size_ = 0;
};

}  // namespace geoshard
