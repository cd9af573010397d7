#include "io/formats/delimited/delimited_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/codec.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "geoshard/error.hpp"
#include "io/formats/delimited/layout.hpp"
#include "io/formats/delimited/stray_quotes.hpp"
#include "io/formats/field_kinds.hpp"

namespace geoshard {
namespace {

// A batch stays in the processor's first-level cache.
constexpr std::size_t batch_rows = 256;

/// Collects the requested fields of good rows, and hands them over in order with the bad ones.
class Batcher {
 public:
  Batcher(const DelimitedLayout& layout, std::span<const ColumnRequest> requests, RowSink& sink)
      : layout_(layout), requests_(requests), sink_(sink), width_(layout.schema.columns.size()) {
    batch_.columns.resize(requests.size());
    make_room();
  }

  void start(std::string_view block) {
    may_be_guarded_ = block.find('\'') != std::string_view::npos;
  }

  void add(const RowScanner& row, std::uint64_t line) {
    const auto fields = row.fields();
    const bool is_plain = fields.size() == width_ && !fields[0].empty() && fields[0][0] > ' ' &&
                          row.whole() != layout_.header && row.whole() != layout_.units &&
                          row.is_ascii();
    if (!is_plain && !admits(row, line)) return;
    const std::size_t size = size_;
    ColumnValues* column = batch_.columns.data();
    for (const ColumnRequest& request : requests_) {
      column++->text[size] =
          request.column < fields.size() ? fields[request.column] : std::string_view();
    }
    batch_.lines[size] = line;
    batch_.whole[size] = row.whole();
    size_ = size + 1;
    if (size_ == batch_rows) flush();
  }

  /// Takes the block's leading rows that start within `bytes` and need no closer look, a column at
  /// a time. Returns their number.
  std::size_t add_even_rows(RowScanner& scanner, std::uint64_t bytes, std::uint64_t first_line) {
    const char* const text = scanner.rest().data();
    const std::span<const std::uint32_t> marks =
        scanner.is_ascii() ? scanner.marks_of_even_rows(width_) : std::span<const std::uint32_t>();
    const std::size_t width = width_;
    std::size_t taken = 0;
    for (std::size_t begin = 0; taken * width < marks.size();) {
      const std::uint32_t* const first = marks.data() + (taken * width);
      const std::size_t most_rows = std::min(batch_rows, (marks.size() / width) - taken);
      std::string_view* const whole = batch_.whole.data();
      std::size_t rows = 0;
      for (const std::uint32_t* row = first; rows < most_rows && begin < bytes;
           ++rows, row += width) {
        const std::uint32_t end = row[width - 1];
        if (row[0] == begin || text[begin] <= ' ') break;
        whole[rows] = {text + begin, end - begin - (text[end - 1] == '\r' ? 1 : 0)};
        if (whole[rows] == layout_.header || whole[rows] == layout_.units) break;
        begin = end + 1;
      }
      for (std::size_t i = 0; i < requests_.size(); ++i)
        cut_column(requests_[i].column, text, first, rows, batch_.columns[i].text.data());
      std::iota(batch_.lines.begin(), batch_.lines.end(), first_line + taken);
      taken += size_ = rows;
      flush();
      if (rows < most_rows) break;
    }
    if (taken > 0) scanner.skip_to(&marks[(taken * width) - 1]);
    return taken;
  }

  void flush() {
    if (size_ == 0) return;
    resize(size_);
    if (may_be_guarded_ || layout_.is_spaced) {
      for (ColumnValues& column : batch_.columns) {
        for (std::string_view& field : column.text) field = layout_.text_of(field);
      }
    }
    sink_.take(batch_);
    make_room();
  }

 private:
  void cut_column(std::size_t column, const char* text, const std::uint32_t* marks,
                  std::size_t rows, std::string_view* fields) const {
    const std::string_view* const whole = batch_.whole.data();
    const std::size_t width = width_;
    if (column >= width) {
      std::fill_n(fields, rows, std::string_view());
      return;
    }
    marks += column;
    for (std::size_t row = 0; row < rows; ++row, marks += width) {
      fields[row] = {column == 0 ? whole[row].data() : text + marks[-1] + 1,
                     column + 1 == width ? whole[row].data() + whole[row].size() : text + *marks};
    }
  }

  void resize(std::size_t rows) {
    for (ColumnValues& column : batch_.columns) column.text.resize(rows);
    batch_.lines.resize(rows);
    batch_.whole.resize(rows);
  }

  void make_room() {
    batch_.columns.resize(requests_.size());
    resize(batch_rows);
    size_ = 0;
  }

  bool refuse(const RowScanner& row, std::uint64_t line, const std::string& cause,
              const char* hint) {
    flush();
    sink_.malformed(line, row.whole(), cause, hint);
    return false;
  }

  /// An id may start with # too, and its row must not vanish when it is broken.
  bool is_comment(const RowScanner& row) const {
    const std::string_view text = row.whole();
    if (!text.starts_with('#')) return false;
    const std::vector<std::string> fields = split(text, layout_.dialect.separator);
    return text.starts_with("# ") || text.starts_with("##") || fields[0].size() == 1 ||
           std::none_of(fields.begin() + 1, fields.end(), looks_like_value);
  }

  bool is_header_again(std::string_view text) const {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    return text == layout_.header || text == layout_.units;
  }

  bool admits(const RowScanner& row, std::uint64_t line) {
    const auto fields = row.fields();
    if (row.problem() != nullptr) {
      return !is_comment(row) &&
             refuse(row, line, row.problem(),
                    "give --quotes none if quotes are plain text here, or --quotes double if a "
                    "quoted field holds lines that look like rows");
    }
    // That is how a table of one column writes an empty field.
    if (width_ == 1 && row.whole() == "\"\"") return true;
    if (is_blank(fields) || is_header_again(row.whole())) return false;
    if (!layout_.fits(fields)) {
      return !is_comment(row) &&
             refuse(row, line, fmt::format("the row has {} fields, not {}", fields.size(), width_),
                    "put quotes around a field that holds the separator");
    }
    for (const ColumnRequest& request : requests_) {
      if (request.column < fields.size() && !is_utf8(fields[request.column])) {
        return refuse(row, line, "the text is not UTF-8", "give --encoding, such as WINDOWS-1252");
      }
    }
    return true;
  }

  const DelimitedLayout& layout_;
  std::span<const ColumnRequest> requests_;
  RowSink& sink_;
  std::size_t width_;
  RowBatch batch_;
  std::size_t size_ = 0;
  bool may_be_guarded_ = false;
};

DelimitedLayout layout_of(const ByteSource& source, const InputOptions& options) {
  const auto stream = source.open(options.encoding);
  std::string head;
  for (std::size_t size = 0;;) {
    head.resize(std::max<std::size_t>(2 * size, 256 << 10));
    size += stream->read(head.data() + size, head.size() - size);
    const bool is_whole = size < head.size();
    head.resize(size);
    const auto lines = std::max(std::ranges::count(head, '\n'), std::ranges::count(head, '\r'));
    const bool is_enough =
        lines >= (size < (4 << 20) ? 20 : 2) || size > longest_row_bytes || is_binary(head);
    if (size > longest_row_bytes && lines == 0) throw row_too_long(source.name(), 0);
    if (is_whole || is_enough)
      return detect_layout(source.name(), std::move(head), is_whole, options);
  }
}

class DelimitedFile : public TableFile {
 public:
  explicit DelimitedFile(const FileToOpen& file)
      : source_(file.source),
        encoding_(file.options.encoding),
        has_quotes_by_flag_(file.options.quotes == "double"),
        layout_(file.layout.empty() ? layout_of(source_, file.options)
                                    : decoded<DelimitedLayout>(file.layout)) {}

  const TableSchema& schema() const override { return layout_.schema; }

  void read(const ByteRange& range, std::span<const ColumnRequest> columns, RowSink& sink,
            ReadExtent& extent) override {
    TextWindow window = window_at(range);
    extent = {range.begin == 0 ? layout_.lines_before_data : 0, window.offset(), window.offset()};
    RowScanner scanner(layout_.dialect);
    Batcher batcher(layout_, columns, sink);
    for (bool more = true; more && window.offset() < range.end; more = !window.has_ended()) {
      const std::string_view block = window.whole_lines(layout_.dialect.line_end);
      if (window.has_ended() && !range.is_whole() && window.position_on_disk() < range.end) {
        throw Error(schema().path + ": the file changed while it was being read");
      }
      scanner.start(block, window.has_ended());
      batcher.start(block);
      const std::uint64_t bytes_left = range.end - window.offset();
      std::uint64_t line = extent.lines + batcher.add_even_rows(scanner, bytes_left, extent.lines);
      for (; scanner.consumed() < bytes_left && next_row(scanner, layout_);
           line += scanner.lines()) {
        batcher.add(scanner, line);
      }
      batcher.flush();
      window.drop(scanner.consumed());
      extent.lines = line;
      extent.end_byte = window.offset();
      sink.reached(window.position_on_disk());
    }
  }

  bool may_split_row(std::uint64_t byte) override {
    if (!layout_.dialect.has_quotes || byte <= layout_.data_offset) return false;
    TextWindow window = window_at({byte});
    const auto is_enough = [&window] {
      const std::size_t quote = window.text().find('"');
      return window.text().size() > long_row_bytes ||
             (quote < window.text().size() / 2 && window.text()[quote + 1] != '"');
    };
    while (!is_enough() && window.widen()) {
    }
    return may_be_within_quotes(window.text(), window.has_ended(), layout_, has_quotes_by_flag_);
  }

  RunCutter::Search row_search() const override {
    return [this](Bytes text, bool is_last) {
      return find_row_start(text, is_last, layout_, has_quotes_by_flag_);
    };
  }

  std::string layout() const override { return encoded(layout_); }

 private:
  TextWindow window_at(const ByteRange& range) const {
    const bool guesses = !range.begins_at_row && range.begin > layout_.data_offset;
    TextWindow window(source_, encoding_, range,
                      guesses ? range.begin - 1 : std::max(range.begin, layout_.data_offset));
    if (guesses) window.drop_line(layout_.dialect.line_end);
    return window;
  }

  ByteSource source_;
  std::string encoding_;
  bool has_quotes_by_flag_;
  DelimitedLayout layout_;
};

}  // namespace

std::unique_ptr<TableFile> open_delimited_file(const FileToOpen& file) {
  return std::make_unique<DelimitedFile>(file);
}

}  // namespace geoshard
