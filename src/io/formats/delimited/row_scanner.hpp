#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace geoshard {

struct Dialect {
  char separator = ',';
  char line_end = '\n';
  bool has_quotes = true;
};

/// Cuts a block of delimited text into rows and fields, with quotes as RFC 4180 has them. A quote
/// inside an unquoted field is an ordinary character.
class RowScanner {
 public:
  explicit RowScanner(Dialect dialect) : dialect_(dialect) {}

  /// `block` starts at a row and ends with a line end. Fields last until the next block.
  void start(std::string_view block, bool is_last);

  /// False once the block holds no further whole row.
  bool next() {
    // Rows without quotes take this short way.
    const char* const text = block_.data();
    const char separator = dialect_.separator;
    const std::uint32_t* const end = marks_end_;
    std::string_view* field = fields_.data();
    std::uint32_t begin = consumed_;
    const std::uint32_t* mark = next_mark_;
    const std::uint32_t* const stop = mark + std::min<std::size_t>(end - mark, fields_.size());
    for (; mark < stop; ++mark) {
      const std::uint32_t at = *mark;
      if (text[at] == '"') break;
      *field++ = {text + begin, at - begin};
      begin = at + 1;
      if (text[at] != separator) {
        field_count_ = field - fields_.data();
        if (field[-1].ends_with('\r')) field[-1].remove_suffix(1);
        end_row(mark, 1, nullptr);
        return true;
      }
    }
    return next_with_quotes();
  }

  /// The places of the block's separators and line ends, if it has no quotes and all its rows have
  /// that many fields; otherwise none. Call it before `next`.
  std::span<const std::uint32_t> marks_of_even_rows(std::size_t fields) const;

  /// Goes on after that line end, which is one of those marks.
  void skip_to(const std::uint32_t* line_end) {
    consumed_ = *line_end + 1;
    next_mark_ = line_end + 1;
  }

  std::span<const std::string_view> fields() const { return {fields_.data(), field_count_}; }

  /// The row as it is written, without its line end.
  std::string_view whole() const { return whole_; }

  /// More than one where quoted fields hold line breaks.
  std::uint32_t lines() const { return lines_; }

  /// What is wrong with the row's quotes, or null. Such a row ends with its first line.
  const char* problem() const { return problem_; }

  /// What `next` has not yet made rows of.
  std::string_view rest() const { return block_.substr(consumed_); }

  /// Makes the next line a row whose quote is not closed.
  void take_line_with_open_quote();

  /// Goes back to the start of the latest row.
  void put_back();

  /// The bytes of the rows so far.
  std::size_t consumed() const { return consumed_; }
  bool is_ascii() const { return is_ascii_; }

 private:
  void end_row(const std::uint32_t* line_end, std::uint32_t lines, const char* problem) {
    whole_ = {block_.data() + consumed_, *line_end - consumed_};
    if (whole_.ends_with('\r')) whole_.remove_suffix(1);
    consumed_ = *line_end + 1;
    next_mark_ = line_end + 1;
    lines_ = lines;
    problem_ = problem;
  }

  bool next_with_quotes();
  bool end_broken_row(const char* problem);
  void add_field(std::string_view field);
  std::string_view without_doubled_quotes(std::string_view field);

  Dialect dialect_;
  std::string_view block_;
  bool is_last_ = false;
  bool is_ascii_ = true;
  std::size_t separators_ = 0;
  std::unique_ptr<std::uint32_t[]> marks_;
  std::size_t mark_capacity_ = 0;
  const std::uint32_t* next_mark_ = nullptr;
  const std::uint32_t* marks_end_ = nullptr;
  std::uint32_t consumed_ = 0;

  std::vector<std::string_view> fields_;
  std::size_t field_count_ = 0;
  std::deque<std::string> unescaped_;
  std::string_view whole_;
  std::uint32_t lines_ = 0;
  const char* problem_ = nullptr;
};

}  // namespace geoshard
