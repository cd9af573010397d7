#include "io/bytes/byte_stream.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include <filesystem>
#include "core/system/io_counts.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/pipe.hpp"
#include "io/bytes/unpacked_copy.hpp"
#include "io/bytes/unpacking.hpp"

namespace geoshard {
namespace {

constexpr std::size_t input_block_bytes = 128 << 10;

Error unreadable(const std::string& path) {
  const std::string reason = system_message();
  return Error(path + ": " + reason);
}

class PlainStream : public ByteStream {
 public:
  PlainStream(const std::string& path, std::uint64_t offset, std::uint64_t end = UINT64_MAX)
      : path_(path),
        descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)),
        position_(offset),
        end_(end) {
    if (descriptor_ < 0) throw unreadable(path);
  }
  PlainStream(const PlainStream&) = delete;
  PlainStream& operator=(const PlainStream&) = delete;
  ~PlainStream() override { close(descriptor_); }

  std::size_t read(char* into, std::size_t size) override {
    size = std::min<std::uint64_t>(size, end_ - position_);
    std::size_t done = 0;
    while (done < size) {
      const ssize_t got = pread(descriptor_, into + done, size - done, position_);
      if (got < 0) throw unreadable(path_);
      if (got == 0) break;
      done += got;
      position_ += got;
    }
    io_counts().read_bytes += done;
    return done;
  }

  std::uint64_t position() const override { return position_; }

 private:
  std::string path_;
  int descriptor_;
  std::uint64_t position_;
  std::uint64_t end_;
};

class PipeStream : public ByteStream {
 public:
  explicit PipeStream(std::shared_ptr<Pipe> pipe) : pipe_(std::move(pipe)) {}

  std::size_t read(char* into, std::size_t size) override {
    size = pipe_->read(position_, into, size);
    position_ += size;
    return size;
  }

  std::uint64_t position() const override { return position_; }

 private:
  std::shared_ptr<Pipe> pipe_;
  std::uint64_t position_ = 0;
};

std::string next_bytes(ByteStream& stream, std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(stream.read(bytes.data(), size));
  return bytes;
}

/// Browsers unpack some downloads, and keep their names. Some name Parquet by its pages' packing.
bool is_unpacked_already(std::string_view start) {
  return start.starts_with("PAR1") ||
         (!start.empty() && std::ranges::all_of(start, [](unsigned char byte) {
           return byte >= ' ' || byte == '\t' || byte == '\n' || byte == '\r';
         }));
}

class RecodedStream : public ByteStream {
 public:
  RecodedStream(std::unique_ptr<ByteStream> source, const std::string& path,
                const std::string& encoding)
      : source_(std::move(source)),
        failure_(path + ": the text is not valid " + encoding),
        converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw UsageError("unknown encoding " + excerpt(encoding), "`iconv --list` shows the names");
    }
  }
  RecodedStream(const RecodedStream&) = delete;
  RecodedStream& operator=(const RecodedStream&) = delete;
  ~RecodedStream() override { iconv_close(converter_); }

  std::size_t read(char* into, std::size_t size) override {
    while (converted_.size() < size && convert_more()) {
    }
    size = converted_.copy(into, size);
    converted_.erase(0, size);
    return size;
  }

  std::uint64_t position() const override { return source_->position(); }

 private:
  bool convert_more() {
    const std::size_t kept = raw_.size();
    raw_.resize(kept + input_block_bytes);
    raw_.resize(kept + source_->read(raw_.data() + kept, input_block_bytes));
    if (raw_.empty()) return false;

    char* in = raw_.data();
    std::size_t in_left = raw_.size();
    std::size_t out_left = 4 * in_left;
    converted_.resize(converted_.size() + out_left);
    char* out = converted_.data() + converted_.size() - out_left;
    iconv(converter_, &in, &in_left, &out, &out_left);
    if (in_left == raw_.size()) throw Error(failure_, "check --encoding");
    raw_.erase(0, raw_.size() - in_left);
    converted_.resize(converted_.size() - out_left);
    return true;
  }

  std::unique_ptr<ByteStream> source_;
  std::string failure_;
  iconv_t converter_;
  std::string raw_;
  std::string converted_;
};

std::string last_extension(std::string_view path) {
  const std::size_t dot = path.find_last_of("./");
  return dot == std::string_view::npos || path[dot] != '.' ? "" : lower_case(path.substr(dot));
}

}  // namespace

ByteSource::ByteSource(std::string path, std::string scratch_folder)
    : name_(std::move(path)), scratch_folder_(std::move(scratch_folder)) {
  std::error_code reported_on_opening;
  if (std::filesystem::is_regular_file(name_, reported_on_opening)) find_packing();
}

ByteSource::ByteSource(std::shared_ptr<Pipe> pipe)
    : name_(pipe->name()), pipe_(std::move(pipe)), scratch_folder_(pipe_->scratch_folder()) {
  find_packing();
}

ByteSource::ByteSource(std::string name, OpenMember open_member, std::string scratch_folder)
    : name_(std::move(name)),
      open_member_(std::move(open_member)),
      scratch_folder_(std::move(scratch_folder)) {
  find_packing();
}

// A name that promises a packing and has none is of a damaged file, which reading will say.
void ByteSource::find_packing() {
  const std::string start = next_bytes(*open_raw(0), 64);
  packing_ = packing_of_content(start);
  if (!is_packed() && !is_unpacked_already(start)) {
    packing_ = packing_of_ending(last_extension(name_));
  }
  if (is_packed() || is_member()) copy_ = std::make_shared<std::unique_ptr<UnpackedCopy>>();
}

std::unique_ptr<ByteStream> ByteSource::open_raw(std::uint64_t offset) const {
  if (pipe_) return std::make_unique<PipeStream>(pipe_);
  if (is_member()) return open_member_();
  return std::make_unique<PlainStream>(name_, offset);
}

std::unique_ptr<ByteStream> ByteSource::open(const std::string& encoding,
                                             std::uint64_t offset) const {
  if (!pipe_ && !is_member() && !is_packed() && encoding.empty()) return open_raw(offset);
  std::unique_ptr<ByteStream> stream = open_raw(0);
  if (is_packed()) stream = unpacked(std::move(stream), packing_, name_);
  if (!encoding.empty())
    stream = std::make_unique<RecodedStream>(std::move(stream), name_, encoding);
  next_bytes(*stream, offset);
  return stream;
}

std::unique_ptr<ByteStream> ByteSource::open_between(std::uint64_t begin, std::uint64_t end) const {
  auto raw = std::make_unique<PlainStream>(name_, begin, end);
  if (!is_packed() || begin == end) return raw;
  return unpacked(std::move(raw), packing_, name_);
}

std::string ByteSource::path_on_disk(const std::string& ending) const {
  if (!copy_) return pipe_ ? pipe_->as_file(ending) : name_;
  if (!*copy_) *copy_ = std::make_unique<UnpackedCopy>(*this, ending);
  return (*copy_)->path();
}

std::string head_of(const ByteSource& source, std::size_t size) {
  return next_bytes(*source.open(), size);
}

bool is_compressed(const std::string& path) {
  return packing_of_ending(last_extension(path)) != Packing::none;
}

std::string extension_of(const std::string& path) {
  return last_extension(is_compressed(path) ? path.substr(0, path.rfind('.')) : path);
}

std::string read_whole_file(const std::string& path) {
  constexpr std::size_t limit_bytes = 16 << 20;
  std::unique_ptr<ByteStream> file;
  if (is_pipe(path)) {
    const auto pipe = std::make_shared<Pipe>(path, "");
    pipe->stop_keeping();
    file = std::make_unique<PipeStream>(pipe);
  } else {
    file = ByteSource(path).open();
  }
  std::string text;
  std::string block(input_block_bytes, '\0');
  while (const std::size_t size = file->read(block.data(), block.size())) {
    text.append(block, 0, size);
    if (text.size() > limit_bytes) throw Error(path + ": such a file may have 16 MiB at most");
  }
  return text;
}

}  // namespace geoshard
