#include "io/bytes/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <utility>

#include "core/system/host.hpp"
#include "core/system/io_counts.hpp"
#include "core/system/terminal.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/byte_stream.hpp"
#include "io/bytes/compressor.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;

/// By name, since a library may have replaced the file that was opened.
bool sync(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // A drop box may be written and not read, and some file systems sync no folders.
  if (descriptor < 0) return errno == EACCES;
  const bool is_synced = fsync(descriptor) == 0 || errno == EINVAL;
  close(descriptor);
  return is_synced;
}

std::string hidden_name_beside(const fs::path& target) {
  // A process id would not tell apart the ranks of two hosts that share the folder.
  std::random_device random;
  return target.parent_path() /
         fmt::format(".geoshard-{:08x}{:08x}{}", random(), random(), target.extension().string());
}

}  // namespace

void fail_to_write(const std::string& path) {
  const int cause = errno;
  const std::string reason = system_message();
  std::string hint;
  if (cause == ENOSPC || cause == EDQUOT) hint = "make room, or write to another disk";
  if (cause == EFBIG) hint = "raise `ulimit -f`, or write to another disk or with --parts";
  throw Error("cannot write " + (path == "-" ? "to standard output" : path) + ": " + reason, hint);
}

Draft::Draft(const std::string& target) : Draft(hidden_name_beside(target), target) {}

Draft::Draft(std::string path, std::string target)
    : file_(std::move(path)), target_(std::move(target)) {}

Draft::~Draft() {
  if (is_owner_) unlink(path().c_str());
}

void Draft::rename_to_target() {
  if (std::rename(path().c_str(), target_.c_str()) != 0) fail_to_write(target_);
}

OutputFile::OutputFile(std::string path)
    : path_(std::move(path)), compressor_(Compressor::for_name(path_)) {
  if (path_.empty()) throw UsageError("an output has no path");
  if (is_compressed(path_) && !compressor_) {
    throw UsageError(path_ + ": this compression is not written", "end the name in .gz or .zst");
  }
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  // By its name, a file that standard output is appended to would be replaced.
  if (path_ == "-" || path_ == "/dev/stdout") {
    stream_ = fdopen(dup(STDOUT_FILENO), "w");
    if (errno == EINVAL) errno = EBADF;
  } else if (exists && (!S_ISREG(existing.st_mode) || is_stream(path_))) {
    stream_ = std::fopen(path_.c_str(), "ae");
  } else if (!exists || access(path_.c_str(), W_OK) == 0) {
    // A link keeps pointing at the result, and a replaced file keeps its permissions.
    draft_ = std::make_unique<Draft>(exists ? fs::canonical(path_).string() : path_);
    stream_ = std::fopen(draft_->path().c_str(), "wxe");
    if (stream_ != nullptr && exists) fchmod(fileno(stream_), existing.st_mode & 0777);
  }
  if (stream_ == nullptr) fail_to_write(path_);
  is_terminal_ = reaches_a_screen(fileno(stream_));
}

OutputFile::OutputFile(std::string path, std::function<void(Bytes)> take)
    : path_(std::move(path)), compressor_(Compressor::for_name(path_)), take_(std::move(take)) {}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
}

const Draft& OutputFile::draft() const {
  if (!draft_)
    throw UsageError("this format cannot be written to " + excerpt(path_), "name a file");
  return *draft_;
}

void OutputFile::write(Bytes bytes) {
  if (!compressor_) return put(bytes);
  compressor_->add(bytes, packed_);
  put(packed_);
  packed_.clear();
}

void OutputFile::leave_as_it_is() { compressor_.reset(); }

void OutputFile::put(Bytes bytes) {
  if (take_) return take_(bytes);
  io_counts().written_bytes += bytes.size();
  const std::string shown = is_terminal_ ? printable(bytes, "\n\t") : std::string();
  if (is_terminal_) bytes = shown;
  if (!bytes.empty() && fwrite_unlocked(bytes.data(), bytes.size(), 1, stream_) != 1) {
    fail_to_write(path_);
  }
  unsynced_bytes_ += bytes.size();
  if (!draft_ || unsynced_bytes_ < (2 << 20)) return;
  // The disk works while the job does, so that the last sync has little to wait for.
  sync_file_range(fileno(stream_), 0, 0, SYNC_FILE_RANGE_WRITE);
  unsynced_bytes_ = 0;
}

void OutputFile::close() {
  if (compressor_) {
    std::exchange(compressor_, nullptr)->end_member(packed_);
    put(packed_);
  }
  if (stream_ == nullptr) return;
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail_to_write(path_);
  if (draft_) sync_file(draft_->path(), path_);
}

std::unique_ptr<Draft> OutputFile::take_draft() {
  close();
  return std::move(draft_);
}

void OutputFile::publish() {
  if (const auto draft = take_draft()) {
    draft->rename_to_target();
    sync_folder_of(draft->target());
  }
}

void sync_file(const std::string& path, const std::string& shown_path) {
  if (!sync(path)) fail_to_write(shown_path);
}

void sync_folder_of(const std::string& path) { sync_file(fs::absolute(path).parent_path(), path); }

// mpirun gives its ranks a terminal of its own making, whatever it then does with the bytes.
bool reaches_a_screen(int descriptor) {
  return isatty(descriptor) != 0 &&
         (environment("OMPI_COMM_WORLD_SIZE").empty() || tcgetpgrp(descriptor) >= 0);
}

bool is_stream(const std::string& path) {
  return path == "-" || (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"));
}

std::string without_endings(const std::string& path) {
  fs::path start(path);
  if (is_compressed(path)) start.replace_extension();
  return start.replace_extension();
}

std::string with_infix(const std::string& path, const std::string& infix) {
  if (is_stream(path)) return path;
  const std::string start = without_endings(path);
  return start + "." + infix + path.substr(start.size());
}

}  // namespace geoshard
