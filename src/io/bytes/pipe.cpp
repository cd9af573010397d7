#include "io/bytes/pipe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "core/system/host.hpp"
#include "core/system/io_counts.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

/// Enough to tell a format and its layout.
constexpr std::size_t most_head_bytes = 4 << 20;

bool is_standard_input(const std::string& path) { return path == "-" || path == "/dev/stdin"; }

}  // namespace

bool is_pipe(const std::string& path) {
  struct stat status{};
  return is_standard_input(path) || (stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode));
}

Pipe::Pipe(const std::string& path, std::string scratch_folder)
    : name_(is_standard_input(path) ? "standard input" : path),
      scratch_folder_(std::move(scratch_folder)) {
  if (is_standard_input(path) && isatty(STDIN_FILENO) != 0) {
    throw UsageError("standard input is a terminal", "pipe a table into geoshard, or name a file");
  }
  descriptor_ = is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) {
    const std::string reason = system_message();
    throw Error(name_ + ": " + reason);
  }
  // With the usual 64 KiB, writer and reader would take turns thousands of times a second.
  fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
}

Pipe::~Pipe() {
  close(descriptor_);
  if (spool_ >= 0) close(spool_);
  if (named_spool_) unlink(named_spool_->path().c_str());
}

std::size_t Pipe::read(std::uint64_t offset, char* into, std::size_t size) {
  std::size_t done = offset < head_.size() ? head_.copy(into, size, offset) : 0;
  while (done < size && offset + done < head_.size() + spooled_bytes_) {
    errno = EIO;
    const ssize_t got = pread(spool_, into + done, size - done, offset + done - head_.size());
    if (got <= 0) fail_to_spool();
    done += got;
  }
  if (done == size) return done;
  if (offset + done != taken_bytes_) throw std::logic_error(name_ + " is read a second time");
  const std::size_t fresh = take(into + done, size - done);
  if (is_keeping_) keep({into + done, fresh});
  return done + fresh;
}

std::size_t Pipe::take(char* into, std::size_t size) {
  std::size_t done = 0;
  while (done < size && !has_ended_) {
    const ssize_t got = ::read(descriptor_, into + done, size - done);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0 && errno == EAGAIN) {
      // Whoever made the pipe may have set it not to block.
      pollfd more{descriptor_, POLLIN, 0};
      poll(&more, 1, -1);
      continue;
    }
    if (got < 0) {
      const std::string reason = system_message();
      throw Error(name_ + ": " + reason);
    }
    has_ended_ = got == 0;
    done += got;
  }
  taken_bytes_ += done;
  io_counts().read_bytes += done;
  return done;
}

void Pipe::keep(std::string_view bytes) {
  if (spool_ < 0 && head_.size() + bytes.size() <= most_head_bytes) {
    head_ += bytes;
    return;
  }
  if (spool_ < 0) {
    open_spool("");
    unlink(std::exchange(named_spool_, nullptr)->path().c_str());
  }
  while (!bytes.empty()) {
    const ssize_t written = write(spool_, bytes.data(), bytes.size());
    if (written < 0) fail_to_spool();
    bytes.remove_prefix(written);
    spooled_bytes_ += written;
  }
}

void Pipe::open_spool(const std::string& ending) {
  std::string path = scratch_folder_ + "/geoshard-XXXXXX" + ending;
  const HeldInterrupts until_it_is_known;
  spool_ = mkostemps(path.data(), static_cast<int>(ending.size()), O_CLOEXEC);
  if (spool_ < 0) fail_to_spool();
  named_spool_ = std::make_unique<RemovedOnInterrupt>(path);
}

const std::string& Pipe::as_file(const std::string& ending) {
  if (named_spool_) return named_spool_->path();
  if (taken_bytes_ != head_.size()) throw std::logic_error(name_ + " is saved too late");
  open_spool(ending);
  keep(std::exchange(head_, {}));
  std::string block(1 << 20, '\0');
  while (const std::size_t size = take(block.data(), block.size())) keep({block.data(), size});
  return named_spool_->path();
}

void Pipe::fail_to_spool() const {
  const std::string reason = system_message();
  throw Error("cannot keep " + name_ + " in the scratch folder " + scratch_folder_ + " on " +
                  host_name() + ": " + reason,
              "this job reads it twice; give --scratch a folder with more room, or name a file");
}

}  // namespace geoshard
