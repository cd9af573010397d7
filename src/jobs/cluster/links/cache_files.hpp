#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "jobs/cluster/record_queue.hpp"
#include "mpi/comm.hpp"

namespace geoshard::cluster {

/// A queue's records on disk, as a file from each rank that wrote them. A file is a series of
/// frames, whose checksums also cover their place and the run that wrote them.
struct CacheFiles {
  std::string prefix;  ///< The rank's number follows it.
  std::uint64_t generation = 0;

  /// Collective. Returns the size of each file.
  std::vector<std::uint64_t> write(const Comm& comm, RecordQueue& records) const;

  /// Visits this rank's share of the records, in order, whatever number of ranks wrote them.
  /// Returns false at the first sign of damage.
  bool read(const Comm& comm, std::span<const std::uint64_t> sizes,
            FunctionRef<void(Bytes record)> visitor) const;
};

}  // namespace geoshard::cluster
