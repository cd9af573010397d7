#pragma once

#include <cstdint>

#include "core/bytes.hpp"
#include "engine/memory_pool.hpp"

namespace geoshard {

/// A file in the scratch folder, made on first use. It has no name, so it goes with the process
/// however that ends.
class ScratchFile {
 public:
  explicit ScratchFile(MemoryPool& pool) : pool_(pool) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  /// Returns where the bytes start.
  std::uint64_t append(Bytes bytes);
  void read(std::uint64_t offset, std::size_t size, char* into) const;
  /// Lengthens the file to that size and maps all of it. The caller unmaps it.
  char* map(std::uint64_t size);

  std::uint64_t size() const { return size_; }

 private:
  [[noreturn]] void fail(const char* action) const;

  MemoryPool& pool_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace geoshard
