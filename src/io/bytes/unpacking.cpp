#include "io/bytes/unpacking.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <isa-l/igzip_lib.h>
#include <algorithm>
#include <utility>

#include "core/numbers/quantity.hpp"
#include "core/text.hpp"
#include "io/bytes/archive_handle.hpp"

namespace geoshard {
namespace {

constexpr std::size_t input_block_bytes = 128 << 10;

/// ISA-L unpacks text over twice as fast as zlib. libdeflate takes only whole members.
class GzipStream : public ByteStream {
 public:
  GzipStream(std::unique_ptr<ByteStream> file, std::string path)
      : path_(std::move(path)), file_(std::move(file)) {
    isal_inflate_init(&inflater_);
  }

  std::size_t read(char* into, std::size_t size) override {
    std::size_t done = 0;
    while (done < size && (is_in_member_ || start_member())) {
      const bool has_input = fill();
      inflater_.next_out = reinterpret_cast<std::uint8_t*>(into + done);
      inflater_.avail_out = std::min<std::size_t>(size - done, 1 << 30);
      const int status = isal_inflate(&inflater_);
      if (status != ISAL_DECOMP_OK) {
        throw damaged_archive(
            path_, status == ISAL_INCORRECT_CHECKSUM ? "incorrect data check" : "invalid data");
      }
      is_in_member_ = inflater_.block_state != ISAL_BLOCK_FINISH;
      const std::size_t before =
          std::exchange(done, reinterpret_cast<char*>(inflater_.next_out) - into);
      if (is_in_member_ && !has_input && done == before) throw cut_short();
    }
    return done;
  }

  std::uint64_t position() const override { return file_->position(); }

 private:
  Error cut_short() const { return damaged_archive(path_, "unexpected end of file"); }

  bool fill() {
    if (inflater_.avail_in > 0) return true;
    inflater_.next_in = reinterpret_cast<std::uint8_t*>(block_.data());
    inflater_.avail_in = file_->read(block_.data(), block_.size());
    return inflater_.avail_in > 0;
  }

  /// False at the end of the file. Left to itself, the library loses its place in a header that
  /// spans two blocks.
  bool start_member() {
    // tar pads what it writes to a pipe with zeros. In other files they stand where data was lost.
    const bool is_tar = extension_of(path_) == ".tar" || extension_of(path_) == ".tgz";
    for (; is_tar && has_started_ && fill() && *inflater_.next_in == 0; ++inflater_.next_in)
      --inflater_.avail_in;
    if (!fill() && has_started_) return false;
    isal_inflate_reset(&inflater_);
    isal_gzip_header header{};
    isal_gzip_header_init(&header);
    for (int status = ISAL_END_INPUT; status != ISAL_DECOMP_OK;) {
      if (status != ISAL_END_INPUT) throw damaged_archive(path_, "incorrect header check");
      if (!fill()) throw cut_short();
      status = isal_read_gzip_header(&inflater_, &header);
    }
    inflater_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return has_started_ = is_in_member_ = true;
  }

  std::string path_;
  std::unique_ptr<ByteStream> file_;
  inflate_state inflater_{};
  std::string block_ = std::string(input_block_bytes, '\0');
  bool has_started_ = false;
  bool is_in_member_ = false;
};

class ZstdStream : public ByteStream {
 public:
  ZstdStream(std::unique_ptr<ByteStream> file, std::string path)
      : path_(std::move(path)), file_(std::move(file)) {
    // As `zstd --long=31` writes. Memory is touched only as the window fills.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, 31);
  }

  std::size_t read(char* into, std::size_t size) override {
    ZSTD_outBuffer output{into, size, 0};
    while (output.pos < size) {
      if (input_.pos == input_.size) {
        input_ = {block_.data(), file_->read(block_.data(), block_.size()), 0};
        if (input_.size == 0 && frame_is_complete_) break;
      }
      const std::size_t before = output.pos;
      const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_isError(status) != 0) throw damaged_archive(path_, ZSTD_getErrorName(status));
      frame_is_complete_ = status == 0;
      if (input_.size == 0 && output.pos == before && !frame_is_complete_) {
        throw damaged_archive(path_, "unexpected end of file");
      }
    }
    return output.pos;
  }

  std::uint64_t position() const override { return file_->position(); }

 private:
  std::string path_;
  std::unique_ptr<ByteStream> file_;
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx};
  std::string block_ = std::string(input_block_bytes, '\0');
  ZSTD_inBuffer input_{};
  bool frame_is_complete_ = false;
};

/// bzip2 and xz.
class LibarchiveStream : public ByteStream {
 public:
  LibarchiveStream(std::unique_ptr<ByteStream> file, const std::string& name)
      : handle_(std::move(file), ArchiveHandle::Content::packed_file, name) {
    handle_.next_member();
  }

  std::size_t read(char* into, std::size_t size) override {
    const std::size_t done = handle_.read(into, size);
    if (done < size) handle_.require_end();
    return done;
  }

  std::uint64_t position() const override { return handle_.position(); }

 private:
  ArchiveHandle handle_;
};

class GuardedStream : public ByteStream {
 public:
  GuardedStream(std::unique_ptr<ByteStream> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}

  std::size_t read(char* into, std::size_t size) override {
    size = source_->read(into, size);
    unpacked_bytes_ += size;
    require_modest_growth(name_, position(), unpacked_bytes_);
    return size;
  }

  std::uint64_t position() const override { return source_->position(); }

 private:
  std::unique_ptr<ByteStream> source_;
  std::string name_;
  std::uint64_t unpacked_bytes_ = 0;
};

}  // namespace

Packing packing_of_content(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return Packing::gzip;
  // pzstd starts with a frame that is to be skipped.
  if (start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18")) {
    return Packing::zstd;
  }
  if (start.starts_with("\xfd"
                        "7zXZ"))
    return Packing::xz;
  const bool is_bzip2 = start.size() >= 10 && start.starts_with("BZh") &&
                        (start.substr(4, 6) == "1AY&SY" || start.substr(4, 3) == "\x17rE");
  return is_bzip2 ? Packing::bzip2 : Packing::none;
}

Packing packing_of_ending(std::string_view ending) {
  if (ending == ".gz") return Packing::gzip;
  if (ending == ".zst" || ending == ".zstd") return Packing::zstd;
  if (ending == ".bz2") return Packing::bzip2;
  return ending == ".xz" ? Packing::xz : Packing::none;
}

std::unique_ptr<ByteStream> unpacked(std::unique_ptr<ByteStream> file, Packing packing,
                                     const std::string& name) {
  if (packing == Packing::gzip) {
    file = std::make_unique<GzipStream>(std::move(file), name);
  } else if (packing == Packing::zstd) {
    file = std::make_unique<ZstdStream>(std::move(file), name);
  } else {
    file = std::make_unique<LibarchiveStream>(std::move(file), name);
  }
  return std::make_unique<GuardedStream>(std::move(file), name);
}

Error damaged_archive(const std::string& name, std::string_view reason) {
  return Error(fmt::format("{}: the archive is damaged or truncated ({})", name, trim(reason)),
               "download or copy it again");
}

void require_modest_growth(const std::string& name, std::uint64_t packed_bytes,
                           std::uint64_t unpacked_bytes) {
  constexpr std::uint64_t free_bytes = 1 << 30;
  constexpr std::uint64_t most_growth = 5000;
  if (unpacked_bytes <= free_bytes || unpacked_bytes / most_growth <= packed_bytes) return;
  throw Error(fmt::format("{}: it unpacks to over {}, and to over the limit of {} times its size",
                          name, format_size(free_bytes), most_growth),
              "if it is what you expect, unpack it first");
}

}  // namespace geoshard
