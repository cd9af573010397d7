#include "io/formats/delimited/row_scanner.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/formats/delimited/marks.hpp"

namespace geoshard {
namespace {

constexpr std::size_t most_fields = 100'000;
constexpr const char* open_quote = "a quote is not closed on its line";

}  // namespace

void RowScanner::start(std::string_view block, bool is_last) {
  if (mark_capacity_ < block.size() + mark_slack) {
    mark_capacity_ = block.size() + (block.size() / 8) + mark_slack;
    marks_ = std::make_unique_for_overwrite<std::uint32_t[]>(mark_capacity_);
  }
  const char quote = dialect_.has_quotes ? '"' : dialect_.line_end;
  const MarkCount found =
      find_marks(block, {dialect_.separator, dialect_.line_end, quote}, marks_.get());
  block_ = block;
  is_last_ = is_last;
  is_ascii_ = found.is_ascii;
  separators_ = found.firsts;
  next_mark_ = marks_.get();
  marks_end_ = next_mark_ + found.marks;
  consumed_ = 0;
  unescaped_.clear();
}

// If every so many marks one is a line end, the count of separators leaves room for nothing else.
std::span<const std::uint32_t> RowScanner::marks_of_even_rows(std::size_t fields) const {
  const std::span<const std::uint32_t> marks(next_mark_, marks_end_);
  if (fields == 0 || marks.size() % fields != 0 ||
      separators_ != marks.size() - (marks.size() / fields))
    return {};
  for (std::size_t end = fields - 1; end < marks.size(); end += fields) {
    if (block_[marks[end]] != dialect_.line_end) return {};
  }
  return marks;
}

void RowScanner::add_field(std::string_view field) {
  if (field_count_ == fields_.size()) fields_.emplace_back();
  fields_[field_count_++] = field;
}

std::string_view RowScanner::without_doubled_quotes(std::string_view field) {
  std::string& plain = unescaped_.emplace_back();
  for (std::size_t i = 0; i < field.size(); i += field[i] == '"' ? 2 : 1) plain += field[i];
  return plain;
}

bool RowScanner::end_broken_row(const char* problem) {
  const std::uint32_t* mark = next_mark_;
  while (block_[*mark] != dialect_.line_end) ++mark;
  field_count_ = 0;
  end_row(mark, 1, problem);
  return true;
}

void RowScanner::take_line_with_open_quote() { end_broken_row(open_quote); }

void RowScanner::put_back() {
  consumed_ = whole_.data() - block_.data();
  next_mark_ = std::lower_bound<const std::uint32_t*>(marks_.get(), next_mark_, consumed_);
}

// The block ends with a line end, so only the search for a closing quote can run out of marks.
bool RowScanner::next_with_quotes() {
  if (next_mark_ == marks_end_) return false;
  const auto text_between = [this](std::uint32_t begin, std::uint32_t end) {
    return block_.substr(begin, end - begin);
  };
  field_count_ = 0;
  std::uint32_t lines = 1;
  std::uint32_t begin = consumed_;
  for (const std::uint32_t* mark = next_mark_;; begin = *mark++ + 1) {
    if (field_count_ == most_fields) return end_broken_row("the row has over 100000 fields");
    if (block_[*mark] == '"' && trim(text_between(begin, *mark)).empty()) {
      begin = *mark + 1;
      bool has_doubled_quotes = false;
      for (++mark;; ++mark) {
        if (mark == marks_end_) return is_last_ && end_broken_row(open_quote);
        if (block_[*mark] == dialect_.line_end) ++lines;
        if (block_[*mark] != '"') continue;
        if (block_[*mark + 1] != '"') break;
        has_doubled_quotes = true;
        ++mark;
      }
      const std::string_view field = text_between(begin, *mark);
      add_field(has_doubled_quotes ? without_doubled_quotes(field) : field);
      ++mark;
      if (block_[*mark] == '"' || !trim(text_between(mark[-1] + 1, *mark)).empty()) {
        return end_broken_row(lines > 1 ? open_quote
                                        : "a quoted field goes on after its closing quote");
      }
    } else {
      while (block_[*mark] == '"') ++mark;
      std::string_view field = text_between(begin, *mark);
      if (block_[*mark] == dialect_.line_end && field.ends_with('\r')) field.remove_suffix(1);
      add_field(field);
    }
    if (block_[*mark] == dialect_.line_end) {
      end_row(mark, lines, nullptr);
      return true;
    }
  }
}

}  // namespace geoshard
