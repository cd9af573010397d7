#include "engine/scratch_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "core/system/host.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

int open_nameless_file(const std::string& folder) {
  int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor >= 0 || errno != EOPNOTSUPP) return descriptor;
  // On network file systems the file has to have a name for a moment.
  std::string path = folder + "/geoshard-XXXXXX";
  descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(path.c_str());
  return descriptor;
}

}  // namespace

ScratchFile::~ScratchFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::uint64_t ScratchFile::append(Bytes bytes) {
  if (descriptor_ < 0) descriptor_ = open_nameless_file(pool_.scratch_folder_);
  if (descriptor_ < 0) fail("write to");
  const std::uint64_t offset = size_;
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) fail("write to");
    bytes.remove_prefix(written);
    size_ += written;
    pool_.spilled_bytes_ += written;
  }
  return offset;
}

void ScratchFile::read(std::uint64_t offset, std::size_t size, char* into) const {
  for (std::size_t done = 0; done < size;) {
    errno = EIO;
    const ssize_t got = pread(descriptor_, into + done, size - done, offset + done);
    if (got <= 0) fail("read from");
    done += got;
  }
}

char* ScratchFile::map(std::uint64_t size) {
  append({});
  // Without its blocks, a full disk would show as a signal on some later store.
  errno = posix_fallocate(descriptor_, 0, static_cast<off_t>(size));
  if (errno != 0) fail("write to");
  void* const pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  if (pages == MAP_FAILED) fail("map a file in");
  pool_.spilled_bytes_ += size - size_;
  size_ = size;
  return static_cast<char*>(pages);
}

void ScratchFile::fail(const char* action) const {
  const std::string reason = system_message();
  throw Error("cannot " + std::string(action) + " the scratch folder " + pool_.scratch_folder_ +
                  " on " + host_name() + ": " + reason,
              "give --scratch a folder with more room, or a larger --memory");
}

}  // namespace geoshard
