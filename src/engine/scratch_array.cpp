#include "engine/scratch_array.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace geoshard {

void ScratchMemory::grow(std::size_t least_bytes, std::size_t used_bytes) {
  const std::size_t capacity = std::max<std::size_t>({least_bytes, 2 * capacity_, 4096});
  const bool is_in_file = file_.size() > 0;
  char* const data = capacity <= limit_bytes_ ? new char[capacity] : file_.map(capacity);
  if (!is_in_file) std::copy_n(data_, used_bytes, data);
  release();
  data_ = data;
  capacity_ = capacity;
}

void ScratchMemory::release() {
  if (capacity_ <= limit_bytes_) {
    delete[] data_;
  } else {
    munmap(data_, capacity_);
  }
}

}  // namespace geoshard
