#include "io/formats/delimited/stray_quotes.hpp"

#include <algorithm>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "io/formats/field_kinds.hpp"

namespace geoshard {
namespace {

constexpr int judged_lines = 16;

/// Quotes count only where a pair of them holds a whole field.
std::vector<std::string_view> fields_of_line(std::string_view line, char separator) {
  std::vector<std::string_view> fields;
  for (line = line.substr(0, line.find_last_not_of('\r') + 1);;) {
    const std::size_t closing = line.starts_with('"') ? line.find('"', 1) : std::string_view::npos;
    const bool is_quoted = closing != std::string_view::npos &&
                           (closing + 1 == line.size() || line[closing + 1] == separator);
    const std::size_t end = line.find(separator, is_quoted ? closing : 0);
    fields.push_back(is_quoted ? line.substr(1, closing - 1) : line.substr(0, end));
    if (end == std::string_view::npos) return fields;
    line.remove_prefix(end + 1);
  }
}

bool is_row_by_itself(std::string_view line, const DelimitedLayout& layout) {
  if (line.size() > long_row_bytes) return false;
  const std::vector<std::string_view> fields = fields_of_line(line, layout.dialect.separator);
  if (!layout.fits(fields)) return false;
  int balance = 0;
  for (const std::size_t column : layout.value_columns) {
    if (column >= fields.size()) continue;
    std::string_view field = fields[column];
    if (field.starts_with('"')) field.remove_prefix(1);
    if (field.ends_with('"')) field.remove_suffix(1);
    if (!states_nothing(field)) balance += looks_like_value(field) ? 1 : -1;
  }
  return balance > 0 || layout.value_columns.empty();
}

/// For a text that is too long to go by its last line.
bool goes_on_with_rows(std::string_view text, const DelimitedLayout& layout) {
  if (text.size() <= long_row_bytes) return false;
  const char line_end = layout.dialect.line_end;
  text = text.substr(0, long_row_bytes);
  int judged = 0;
  int rows = 0;
  for (std::size_t end = 0;
       judged < judged_lines && (end = text.find(line_end)) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    if (trim(text.substr(0, end)).empty()) continue;
    ++judged;
    rows += is_row_by_itself(text.substr(0, end), layout) ? 1 : 0;
  }
  return rows > 1 && rows * 2 > judged;
}

/// A row that has line breaks ends only after a lone quote that closes a field.
std::size_t first_lone_quote(std::string_view text, std::size_t from) {
  std::size_t quote = text.find('"', from);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\"")) {
    quote = text.find('"', quote + 2);
  }
  return quote;
}

bool may_close_field(std::string_view text, std::size_t quote, const DelimitedLayout& layout) {
  return quote + 1 == text.size() || text[quote + 1] == layout.dialect.separator ||
         static_cast<unsigned char>(text[quote + 1]) <= ' ';
}

}  // namespace

void undo_stray_quote(RowScanner& scanner, const DelimitedLayout& layout) {
  if (layout.trusts_quotes) return;
  const std::string_view row = scanner.whole();
  const std::string_view first = row.substr(0, row.find(layout.dialect.line_end));
  const std::string_view last = row.substr(row.rfind(layout.dialect.line_end) + 1);
  const bool is_stray = ((!layout.fits(scanner.fields()) || is_row_by_itself(last, layout)) &&
                         is_row_by_itself(first, layout)) ||
                        goes_on_with_rows(row, layout);
  if (!is_stray) return;
  scanner.put_back();
  scanner.take_line_with_open_quote();
}

bool give_up_open_quote(RowScanner& scanner, const DelimitedLayout& layout) {
  if (layout.trusts_quotes || !goes_on_with_rows(scanner.rest(), layout)) return false;
  scanner.take_line_with_open_quote();
  return true;
}

bool may_be_within_quotes(std::string_view text, bool is_last, const DelimitedLayout& layout,
                          bool needs_proof) {
  const std::size_t quote = first_lone_quote(text, 0);
  if (quote != std::string_view::npos) return may_close_field(text, quote, layout);
  return !is_last && (needs_proof || !goes_on_with_rows(text, layout));
}

RowSearch find_row_start(std::string_view text, bool is_last, const DelimitedLayout& layout,
                         bool needs_proof) {
  std::size_t quote = 0;
  for (std::size_t end = 0;
       (end = text.find(layout.dialect.line_end, end)) != std::string_view::npos;) {
    const std::size_t start = end + 1;
    if (!layout.dialect.has_quotes) return {start, true};
    if (quote < start) quote = first_lone_quote(text, start);
    const std::size_t horizon = start + long_row_bytes;
    const bool has_quote = quote < horizon;
    // The last quote of the text may be half of a pair.
    if (!is_last && std::min(quote, horizon) + 2 > text.size()) return {end};
    const bool is_sure = has_quote
                             ? !may_close_field(text, quote, layout)
                             : horizon + 2 > text.size() ||
                                   (!needs_proof && goes_on_with_rows(text.substr(start), layout));
    if (is_sure) return {start, true};
    end = start;
  }
  return {text.size()};
}

}  // namespace geoshard
