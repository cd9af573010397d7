#include "io/bytes/text_window.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/numbers/quantity.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard {

Error row_too_long(const std::string& name, std::uint64_t offset) {
  return Error(fmt::format("{}: the row or feature at byte {} is longer than the limit of {}", name,
                           offset, format_size(longest_row_bytes)),
               "look there for a quote that is never closed, and check that the file is of the "
               "format that its name suggests");
}

TextWindow::TextWindow(const ByteSource& source, const std::string& encoding, std::uint64_t offset)
    : TextWindow(source, encoding, {}, offset) {}

TextWindow::TextWindow(const ByteSource& source, const std::string& encoding,
                       const ByteRange& range, std::uint64_t offset)
    : name_(source.name()),
      own_stream_(range.run != nullptr ? nullptr : source.open(encoding, offset)),
      stream_(range.run != nullptr ? range.run : own_stream_.get()),
      offset_(offset) {
  if (range.run != nullptr && range.begin == 0) {
    buffer_.resize(offset);
    stream_->read(buffer_.data(), offset);
  }
  if (offset > 0) return;
  widen();
  if (text().starts_with("\xEF\xBB\xBF")) drop(3);
  if (text().starts_with("\xFF\xFE") || text().starts_with("\xFE\xFF")) {
    throw Error(name_ + ": the text is UTF-16, not UTF-8", "add --encoding UTF-16");
  }
}

bool TextWindow::widen() {
  // A block and what a parser makes of it stay in the processor's second-level cache.
  constexpr std::size_t block_bytes = 128 << 10;
  if (has_ended_) return false;
  const std::size_t held = end_ - begin_;
  if (held > longest_row_bytes) throw row_too_long(name_, offset_);
  std::copy(buffer_.data() + begin_, buffer_.data() + end_, buffer_.data());
  begin_ = 0;
  // Doubling keeps the cost linear for a reader that searches the text anew each time.
  const std::size_t room = std::min(std::max(2 * held, block_bytes), longest_row_bytes + 2) - held;
  if (buffer_.size() <= held + room) buffer_.resize(held + room + 1);
  end_ = held + stream_->read(buffer_.data() + held, room);
  has_ended_ = end_ < held + room;
  return end_ > held;
}

std::string_view TextWindow::whole_lines(char line_end) {
  widen();
  if (has_ended_ && !text().empty() && text().back() != line_end) buffer_[end_++] = line_end;
  return text().substr(0, text().rfind(line_end) + 1);
}

void TextWindow::drop_line(char line_end) {
  for (;;) {
    const std::size_t end = text().find(line_end);
    if (end != std::string_view::npos) return drop(end + 1);
    drop(text().size());
    if (!widen()) return;
  }
}

LineReader::LineReader(const ByteSource& source, const std::string& encoding,
                       const ByteRange& range)
    // Starting a byte early keeps a line that begins exactly where the range does.
    : window_(source, encoding, range,
              range.begin == 0 || range.begins_at_row ? range.begin : range.begin - 1),
      end_(range.end) {
  if (range.begins_at_row) return;
  if (range.begin > 0) {
    window_.drop_line('\n');
  } else if (end_ > 0) {
    end_ = std::max(end_, window_.offset() + 1);  // The first line starts at its byte-order mark.
  }
}

std::optional<std::string_view> LineReader::next() {
  if (window_.offset() >= end_) return std::nullopt;
  std::size_t end = window_.text().find('\n');
  while (end == std::string_view::npos) {
    const std::size_t searched = window_.text().size();
    if (!window_.widen()) break;
    end = window_.text().find('\n', searched);
  }
  const std::string_view text = window_.text();
  if (text.empty()) return std::nullopt;
  window_.drop(end == std::string_view::npos ? text.size() : end + 1);
  return trim(text.substr(0, end));
}

}  // namespace geoshard
