#include "jobs/traffic/durable_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/system/terminal.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/output_file.hpp"

namespace geoshard::traffic {

std::optional<std::string> end_of_file(const std::string& path, std::uint64_t length) {
  std::error_code absent;
  if (length == 0 || is_stream(path) || !std::filesystem::is_regular_file(path, absent)) {
    return std::nullopt;
  }
  std::string end(std::min<std::uint64_t>(length, 256), '\0');
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(length - end.size()));
  return file.read(end.data(), std::ssize(end)) ? std::optional(end) : std::nullopt;
}

DurableFile::DurableFile(std::string path, std::uint64_t kept_bytes)
    : path_(std::move(path)),
      stream_(path_ == "-" ? stdout : std::fopen(path_.c_str(), "ab"),
              path_ == "-" ? std::fflush : std::fclose),
      size_(kept_bytes),
      synced_size_(kept_bytes) {
  struct stat status{};
  check(stream_ && fstat(fileno(stream_.get()), &status) == 0);
  is_regular_ = path_ != "-" && S_ISREG(status.st_mode);
  is_terminal_ = reaches_a_screen(fileno(stream_.get()));
  if (!is_regular_) return;
  if (static_cast<std::uint64_t>(status.st_size) < kept_bytes) {
    throw Error(path_ + " is shorter than the checkpoint remembers",
                "put the file back, or start over with an empty --checkpoint folder");
  }
  check(ftruncate(fileno(stream_.get()), static_cast<off_t>(kept_bytes)) == 0);
  check(fsync(fileno(stream_.get())) == 0);
  sync_folder_of(std::filesystem::canonical(path_));
}

void DurableFile::write(Bytes bytes) {
  const std::string shown = is_terminal_ ? printable(bytes, "\n\t") : std::string();
  if (is_terminal_) bytes = shown;
  check(std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
  check(std::fflush(stream_.get()) == 0);
  size_ += bytes.size();
}

std::uint64_t DurableFile::sync() {
  if (is_regular_ && synced_size_ != size_) check(fsync(fileno(stream_.get())) == 0);
  synced_size_ = size_;
  return size_;
}

void DurableFile::check(bool succeeded) const {
  if (!succeeded) throw Error(fmt::format("cannot write {}: {}", path_, system_message()));
}

}  // namespace geoshard::traffic
