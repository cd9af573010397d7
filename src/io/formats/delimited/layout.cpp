#include "io/formats/delimited/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/formats/delimited/formula_guard.hpp"
#include "io/formats/delimited/header_row.hpp"
#include "io/formats/field_kinds.hpp"

namespace geoshard {
namespace {

constexpr std::size_t sample_rows = 1000;
constexpr std::size_t longest_sample_field = 4096;

/// The head of a file, read with one separator.
struct Reading {
  static constexpr std::size_t vote = sample_rows;

  Reading(std::string_view head, bool is_whole, Dialect tried) : dialect(tried), scanner(tried) {
    scanner.start(head, is_whole);
    std::map<std::size_t, std::size_t> rows_of_width;
    for (std::size_t offset = 0, line = 0;
         rows.size() < sample_rows && (scanner.next() || passes_stray_quote());) {
      const auto fields = scanner.fields();
      const HeadRow row{
          {fields.begin(), fields.end()}, scanner.whole(), offset, line, scanner.consumed(),
          line + scanner.lines()};
      offset = row.end_offset;
      line = row.end_line;
      if (scanner.problem() == nullptr && is_blank(fields)) continue;
      rows.push_back(row);
      if (std::ranges::any_of(fields, is_cut_off_wkt)) {
        if (looks_like_geometry(row.whole)) objections += vote;
      } else if (fields.size() > 1) {
        // Ids may start with #, but comments must not outvote the data.
        rows_of_width[fields.size()] += row.is_comment() ? 1 : vote;
      }
    }
    for (const auto& [fields, count] : rows_of_width) {
      if (count < votes) continue;
      votes = count;
      width = fields;
    }
  }

  /// A quote that is open to the end of the head would hide the rows that tell the layout.
  bool passes_stray_quote() {
    std::string_view next = scanner.rest();
    next.remove_prefix(next.find(dialect.line_end) + 1);
    next = next.substr(0, next.find(dialect.line_end));
    const std::size_t fields = std::ranges::count(next, dialect.separator) + 1;
    if (rows.empty() || fields == 1 || fields != rows.back().fields.size()) return false;
    scanner.take_line_with_open_quote();
    return true;
  }

  Dialect dialect;
  RowScanner scanner;
  std::vector<HeadRow> rows;
  std::size_t width = 1;  ///< The commonest number of fields, and the rows that vote for it.
  std::size_t votes = 0;
  std::size_t objections = 0;  ///< From rows that are one geometry, which this separator cuts up.
};

char separator_named(const std::string& name) {
  if (name == "tab" || name == "\\t") return '\t';
  if (name == "space") return ' ';
  if (name.size() != 1 || std::string_view("\"\r\n").find(name[0]) != std::string_view::npos) {
    throw UsageError("--separator takes one character, 'tab' or 'space'");
  }
  return name[0];
}

std::unique_ptr<Reading> best_reading(std::string_view head, bool is_whole, char line_end,
                                      const InputOptions& options) {
  const auto read = [&](char separator) {
    return std::make_unique<Reading>(head, is_whole,
                                     Dialect{separator, line_end, options.quotes != "none"});
  };
  if (!options.separator.empty()) return read(separator_named(options.separator));
  // In a tie the rarer character wins, since it is the less likely to be part of the values.
  auto best = read('\t');
  for (const char separator : {';', '|', ',', ' '}) {
    auto other = read(separator);
    const std::size_t handicap = separator == ' ' ? 4 : 1;
    if (other->votes > (best->votes * handicap) + other->objections) best = std::move(other);
  }
  return best;
}

bool is_spaced(const HeadRow& row, char separator) {
  const std::vector<std::string> pieces = split(row.whole, separator);
  const auto is_set_off = [](const std::string& piece) { return piece.starts_with(' '); };
  return pieces.size() > 1 && std::all_of(pieces.begin() + 1, pieces.end(), is_set_off);
}

void name_columns(const HeadRow& header, DelimitedLayout& layout) {
  for (std::string_view name : header.fields) {
    if (layout.schema.columns.empty() && name.size() > 1 && name[0] == '#') name.remove_prefix(1);
    layout.schema.columns.emplace_back(without_guard(trim(name)));
    if (!trim(name).empty()) layout.least_fields = layout.schema.columns.size();
  }
  layout.header = header.whole;
  layout.data_offset = header.end_offset;
  layout.lines_before_data = header.end_line;
}

void pass_units(const HeadRow& units, DelimitedLayout& layout) {
  layout.units = units.whole;
  layout.data_offset = units.end_offset;
  layout.lines_before_data = units.end_line;
  layout.schema.times_in_utc = std::ranges::any_of(units.fields, [](std::string_view unit) {
    const std::string name = lower_case(unit);
    const std::size_t mark = std::min(name.find("utc"), name.find("gmt"));
    return mark != std::string::npos && name.find_first_of("+-", mark) == std::string::npos;
  });
}

/// Six lines about the track come first, and no header. The times are in GMT.
DelimitedLayout geolife_layout(const std::string& path, std::string_view head, char line_end) {
  constexpr std::size_t preamble_lines = 6;
  DelimitedLayout layout{.schema = {.path = path,
                                    .format = "GeoLife track",
                                    .columns = {"latitude", "longitude", "zero", "altitude_ft",
                                                "days", "date", "time"},
                                    .times_in_utc = true},
                         .dialect = {',', line_end, true},
                         .lines_before_data = preamble_lines,
                         .least_fields = 7,
                         .value_columns = {0, 1}};
  for (std::size_t line = 0; line < preamble_lines; ++line) {
    const std::size_t end = head.find(line_end, layout.data_offset);
    layout.data_offset = end == std::string_view::npos ? head.size() : end + 1;
  }
  return layout;
}

void number_columns(const Reading& reading, DelimitedLayout& layout) {
  layout.schema.has_header = false;
  for (std::size_t i = 0; i < reading.width; ++i)
    layout.schema.columns.push_back(std::to_string(i));
  layout.least_fields = reading.width;
  const auto first = std::ranges::find_if_not(
      reading.rows, [&](const HeadRow& row) { return is_title(row, reading.rows, reading.width); });
  if (first == reading.rows.end()) return;
  layout.data_offset = first->offset;
  layout.lines_before_data = first->line;
}

/// As in "1,234".
bool may_group_thousands(std::string_view number) {
  number = trim(number);
  const std::size_t comma = number.find(',');
  return comma > 0 && comma <= 3 && comma + 4 == number.size() && number[0] != '0';
}

void take_sample(const Reading& reading, DelimitedLayout& layout) {
  int comma_lead = 0;
  for (const HeadRow& row : reading.rows) {
    if (row.offset < layout.data_offset || row.whole == layout.header || row.whole == layout.units)
      continue;
    if (!layout.fits(row.fields)) continue;
    std::vector<std::string>& sample = layout.schema.sample.emplace_back();
    // Coordinates in columns would show what a comma means, but WKT does not.
    const bool is_locale_unknown =
        layout.dialect.separator != ';' && std::ranges::any_of(row.fields, looks_like_geometry);
    for (const std::string_view field : row.fields) {
      sample.emplace_back(layout.text_of(field).substr(0, longest_sample_field));
      if (field.size() > 40 || parse_integer(field)) continue;
      if (is_locale_unknown && may_group_thousands(field)) continue;
      comma_lead += (parse_number(field, ',') ? 1 : 0) - (parse_number(field, '.') ? 1 : 0);
    }
    sample.resize(layout.schema.columns.size());
  }
  if (comma_lead > 0) layout.schema.decimal_mark = ',';
}

std::string describe(const DelimitedLayout& layout, const HeadRow* header) {
  const char separator = layout.dialect.separator;
  return fmt::format(
      "delimited text, separator {}, {}{}{}", separator == '\t' ? "tab" : excerpt({&separator, 1}),
      layout.schema.decimal_mark == ',' ? "decimal comma, " : "",
      header == nullptr ? "no header" : fmt::format("header on line {}", header->line + 1),
      layout.units.empty() ? "" : ", units below it");
}

}  // namespace

bool is_blank(std::span<const std::string_view> fields) {
  return std::ranges::all_of(fields, [](std::string_view field) { return trim(field).empty(); });
}

bool is_binary(std::string_view head) {
  if (head.find('\0') == std::string_view::npos) return false;
  // A crash leaves one long run of zeros, where other encodings have several runs to a line.
  std::size_t runs = 0;
  bool is_in_run = false;
  for (const unsigned char byte : head) {
    const bool is_control = byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
    runs += is_control && !is_in_run ? 1 : 0;
    is_in_run = is_control;
  }
  const auto lines = std::max(std::ranges::count(head, '\n'), std::ranges::count(head, '\r'));
  return std::cmp_greater(runs, 2 * lines);
}

bool DelimitedLayout::fits(std::span<const std::string_view> fields) const {
  const std::size_t width = schema.columns.size();
  if (fields.size() <= width) return fields.size() >= least_fields;
  return ignores_later_fields || is_blank(fields.subspan(width));
}

std::string_view DelimitedLayout::text_of(std::string_view field) const {
  if (is_spaced && field.starts_with(' ')) field.remove_prefix(1);
  return without_guard(field);
}

DelimitedLayout detect_layout(const std::string& path, std::string head, bool is_whole,
                              const InputOptions& options) {
  if (!options.quotes.empty() && options.quotes != "double" && options.quotes != "none") {
    throw UsageError("--quotes takes double or none");
  }
  if (is_binary(head)) {
    throw Error(path + ": this is not UTF-8 text",
                "give --encoding (such as UTF-16) for text, or the usual extension to a compressed "
                "or binary file; save a spreadsheet as CSV");
  }
  const std::size_t mark_bytes = head.starts_with("\xef\xbb\xbf") ? 3 : 0;
  head.erase(0, mark_bytes);
  const char line_end =
      head.find('\n') == std::string::npos && head.find('\r') != std::string::npos ? '\r' : '\n';
  if (is_whole) head += line_end;
  head.erase(head.rfind(line_end) + 1);

  if (lower_case(head.substr(0, 18)) == "geolife trajectory") {
    DelimitedLayout layout = geolife_layout(path, head, line_end);
    take_sample(Reading(head, is_whole, layout.dialect), layout);
    layout.data_offset += mark_bytes;
    return layout;
  }
  const auto reading = best_reading(head, is_whole, line_end, options);
  DelimitedLayout layout{.schema = {.path = path}, .dialect = reading->dialect};
  if (reading->rows.empty() && is_whole) {
    layout.schema.format = "empty";
    return layout;
  }
  layout.value_columns = find_value_columns(reading->rows, reading->width);
  const HeadRow* const header = find_header(reading->rows, reading->width, layout.value_columns);
  if (header != nullptr) {
    name_columns(*header, layout);
    if (header != &reading->rows.back() && is_units_row(header[1], layout.value_columns)) {
      pass_units(header[1], layout);
    }
  } else {
    number_columns(*reading, layout);
  }
  if (options.layout == "esri") {
    layout.schema.columns = {"id", "date", "time", "lon", "lat", "bearing", "speed", "roadtype"};
    layout.least_fields = layout.schema.columns.size();
    layout.ignores_later_fields = true;
  }
  const HeadRow* const model =
      header != nullptr || reading->rows.empty() ? header : &reading->rows.back();
  layout.is_spaced = model != nullptr && is_spaced(*model, layout.dialect.separator);
  // With a single column, any line is a row by itself.
  layout.trusts_quotes = !options.quotes.empty() || layout.schema.columns.size() == 1;
  take_sample(*reading, layout);
  layout.schema.format = describe(layout, header);
  layout.data_offset += mark_bytes;
  return layout;
}

}  // namespace geoshard
