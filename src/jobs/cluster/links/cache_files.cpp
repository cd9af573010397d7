#include "jobs/cluster/links/cache_files.hpp"

#include <cstdio>
#include <fstream>
#include <numeric>

#include "core/hash.hpp"
#include "io/bytes/output_file.hpp"

namespace geoshard::cluster {
namespace {

struct Frame {
  std::uint64_t size = 0;
  std::uint64_t seal = 0;  // Vouches for the size before anything is read by it.
  std::uint64_t checksum = 0;
};

std::uint64_t seal_of(std::uint64_t generation, std::uint64_t part, std::uint64_t offset,
                      std::uint64_t size) {
  return mix(mix(mix(generation ^ part) ^ offset) ^ size);
}

}  // namespace

std::vector<std::uint64_t> CacheFiles::write(const Comm& comm, RecordQueue& records) const {
  OutputFile file(prefix + std::to_string(comm.rank()));
  std::uint64_t offset = 0;
  records.for_each_chunk([&](Bytes chunk) {
    const std::uint64_t seal = seal_of(generation, comm.rank(), offset, chunk.size());
    file.write(bytes_of(Frame{chunk.size(), seal, seal ^ hash_bytes(chunk)}));
    file.write(chunk);
    offset += sizeof(Frame) + chunk.size();
  });
  file.close();
  file.publish();
  if (comm.is_root()) {
    // An earlier run may have had more ranks.
    int part = comm.size();
    while (std::remove((prefix + std::to_string(part)).c_str()) == 0) ++part;
  }
  return comm.all_gather(std::vector{offset});
}

bool CacheFiles::read(const Comm& comm, std::span<const std::uint64_t> sizes,
                      FunctionRef<void(Bytes record)> visitor) const {
  // A rank takes the frames that start within its share of all the bytes.
  const std::uint64_t share = std::reduce(sizes.begin(), sizes.end()) / comm.size() + 1;
  const std::uint64_t begin = share * comm.rank();
  const std::uint64_t end = begin + share;
  std::vector<char> chunk;
  for (std::uint64_t part = 0, start = 0; part < sizes.size(); start += sizes[part++]) {
    if (start + sizes[part] <= begin || start >= end) continue;
    std::ifstream file(prefix + std::to_string(part), std::ios::binary);
    Frame frame;
    for (std::uint64_t offset = 0; offset < sizes[part] && start + offset < end;
         offset += sizeof frame + frame.size) {
      file.seekg(offset).read(reinterpret_cast<char*>(&frame), sizeof frame);
      if (!file || frame.seal != seal_of(generation, part, offset, frame.size)) return false;
      if (start + offset < begin) continue;
      chunk.resize(frame.size);
      file.read(chunk.data(), chunk.size());
      const Bytes records(chunk.data(), chunk.size());
      if (!file || frame.checksum != (frame.seal ^ hash_bytes(records))) return false;
      RecordQueue::for_each_in(records, visitor);
    }
  }
  return true;
}

}  // namespace geoshard::cluster
