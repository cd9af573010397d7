#pragma once

#include <atomic>
#include <cstdint>

namespace geoshard {

/// What this process has read of inputs and written to outputs, as it is on disk.
struct IoCounts {
  std::atomic<std::uint64_t> read_bytes = 0;
  std::atomic<std::uint64_t> written_bytes = 0;
};

IoCounts& io_counts();

}  // namespace geoshard
