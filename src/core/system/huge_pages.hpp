#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace geoshard {

/// Asks for huge pages under a large array. Random access to it otherwise spends most of its time
/// on translating addresses, above all in a virtual machine.
template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class Other>
  HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    if (!is_large(count)) return std::allocator<T>().allocate(count);
    void* const pages = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(pages);
  }

  void deallocate(T* values, std::size_t count) {
    if (is_large(count)) {
      munmap(values, count * sizeof(T));
    } else {
      std::allocator<T>().deallocate(values, count);
    }
  }

  bool operator==(const HugePageAllocator&) const = default;

 private:
  static bool is_large(std::size_t count) { return count * sizeof(T) >= (2 << 20); }
};

template <class T>
using HugeVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace geoshard
