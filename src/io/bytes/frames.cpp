#include "io/bytes/frames.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/bytes.hpp"
#include "core/system/io_counts.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

constexpr std::uint64_t nowhere = UINT64_MAX;
constexpr Bytes zstd_mark = "\x28\xb5\x2f\xfd";
constexpr Bytes bgzf_mark = "\x1f\x8b\x08\x04";

/// Such a frame holds no text. pzstd puts one before each that does.
bool is_skippable(Bytes start) {
  return start.size() >= 8 && (load<std::uint32_t>(start.data()) & ~0xFU) == 0x184D2A50;
}

/// Its one extra field, "BC", holds the size of the block less one.
bool is_bgzf(Bytes start) {
  return start.size() >= 18 && start.starts_with(bgzf_mark) &&
         start.substr(10, 6) == Bytes("\6\0BC\2\0", 6);
}

}  // namespace

Frames::Frames(const ByteSource& file)
    : path_(file.name()),
      packing_(file.packing()),
      size_(std::filesystem::file_size(path_)),
      file_(std::fopen(path_.c_str(), "re"), std::fclose) {
  if (file_) return;
  const std::string reason = system_message();
  throw Error(path_ + ": " + reason);
}

std::string Frames::bytes_at(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t got = pread(fileno(file_.get()), bytes.data(), size, static_cast<off_t>(offset));
  if (got < 0) {
    const std::string reason = system_message();
    throw Error(path_ + ": " + reason);
  }
  bytes.resize(got);
  io_counts().read_bytes += got;
  return bytes;
}

bool Frames::has_mark_at(std::uint64_t offset) const {
  const std::string start = bytes_at(offset, 18);
  return packing_ == Packing::gzip ? is_bgzf(start)
                                   : start.starts_with(zstd_mark) || is_skippable(start);
}

std::uint64_t Frames::end_of_frame(std::uint64_t start, std::uint64_t most_bytes) const {
  const std::string header = bytes_at(start, 18);
  if (packing_ == Packing::gzip) {
    return is_bgzf(header) ? start + load<std::uint16_t>(header.data() + 16) + 1 : nowhere;
  }
  if (packing_ != Packing::zstd) return nowhere;
  return end_of_zstd_frame(
      is_skippable(header) ? start + 8 + load<std::uint32_t>(header.data() + 4) : start,
      most_bytes);
}

// See RFC 8878, 3.1.1. Each block's header tells its size.
std::uint64_t Frames::end_of_zstd_frame(std::uint64_t start, std::uint64_t most_bytes) const {
  const std::string header = bytes_at(start, 5);
  if (header.size() < 5 || !header.starts_with(zstd_mark)) return nowhere;
  const auto flags = static_cast<unsigned char>(header[4]);
  const int has_one_segment = (flags >> 5) & 1;
  const std::array size_bytes = {has_one_segment, 2, 4, 8};
  constexpr std::array dictionary_bytes = {0, 1, 2, 4};
  std::uint64_t at =
      start + 6 - has_one_segment + dictionary_bytes[flags & 3] + size_bytes[flags >> 6];
  while (at + 3 <= size_ && at - start <= most_bytes) {
    const auto block = load<std::uint32_t>((bytes_at(at, 3) + std::string(4, '\0')).data());
    const std::uint32_t kind = (block >> 1) & 3;
    if (kind == 3 || (block >> 3) > (128 << 10)) return nowhere;
    at += 3 + (kind == 1 ? 1 : block >> 3);
    if ((block & 1) != 0) return at + ((flags & 4) != 0 ? 4 : 0);
  }
  return nowhere;
}

bool Frames::are_many() const {
  const std::uint64_t most_bytes = std::min<std::uint64_t>(size_ / 4, 256 << 20);
  const std::uint64_t second = end_of_frame(0, most_bytes);
  return second < size_ && end_of_frame(second, most_bytes) < size_;
}

// A mark may turn up in packed bytes by chance, but hardly with another where its frame would end.
std::uint64_t Frames::first_start(std::uint64_t begin, std::uint64_t end) const {
  constexpr std::size_t block_bytes = 64 << 10;
  const Bytes mark = packing_ == Packing::gzip ? bgzf_mark : zstd_mark;
  for (; begin < end; begin += block_bytes) {
    const std::string block = bytes_at(begin, block_bytes + mark.size() - 1);
    for (auto at = block.find(mark); at != std::string::npos; at = block.find(mark, at + 1)) {
      if (begin + at >= end) return end;
      const std::uint64_t next = end_of_frame(begin + at, nowhere);
      if (next == size_ || (next < size_ && has_mark_at(next))) return begin + at;
    }
  }
  return end;
}

}  // namespace geoshard
