#include "io/formats/workbook/workbook_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/quoting.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/formats/delimited/layout.hpp"
#include "io/formats/layer_choice.hpp"
#include "io/formats/row_collector.hpp"
#include "io/formats/workbook/workbook.hpp"

namespace geoshard {
namespace {

/// By its content, since programs give the ending .xls to all sorts.
std::unique_ptr<Workbook> workbook_of(const FileToOpen& file) {
  const std::string start = head_of(file.source, 4);
  if (start == "\xD0\xCF\x11\xE0") {
    throw Error(file.source.name() + ": the workbook has Excel's old format (.xls), or a password",
                "save it as .xlsx without a password, or as CSV");
  }
  if (!start.starts_with("PK")) {
    throw Error(file.source.name() + " is no workbook, whatever its name",
                "if it is delimited text, end its name in .csv; otherwise save it as .xlsx");
  }
  ZipParts zip(file.source, file.ending);
  const bool is_open_document = std::ranges::count(zip.parts(), "content.xml") > 0;
  return is_open_document ? open_ods(std::move(zip)) : open_xlsx(std::move(zip));
}

/// Empty and hidden sheets count only if asked for, or if there is nothing else.
std::size_t choose_sheet(const Workbook& book, const FileToOpen& file) {
  const std::vector<Workbook::Sheet>& sheets = book.sheets();
  const auto rank_of = [&](const Workbook::Sheet& sheet) {
    return !file.options.layer.empty() ? 0 : sheet.is_empty ? 2 : sheet.is_hidden ? 1 : 0;
  };
  if (sheets.empty()) throw Error(file.source.name() + " has no sheet of cells");
  const int best = rank_of(std::ranges::min(sheets, {}, rank_of));
  if (best == 2) return 0;
  std::vector<std::size_t> places;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < sheets.size(); ++i) {
    if (rank_of(sheets[i]) != best) continue;
    places.push_back(i);
    names.push_back(sheets[i].name);
  }
  return places[choose_layer(file.source.name(), names, file.options.layer, "sheet")];
}

class WorkbookFile : public TableFile {
 public:
  explicit WorkbookFile(const FileToOpen& file)
      : book_(workbook_of(file)), sheet_(choose_sheet(*book_, file)) {
    const std::vector<SheetRow> head = read_head();
    detect(head, file);
    // Numbers that were typed as text set the mark, and the others follow.
    if (layout_.schema.decimal_mark != decimal_mark_) {
      decimal_mark_ = layout_.schema.decimal_mark;
      detect(head, file);
    }
    const std::size_t skipped = layout_.lines_before_data;
    first_row_ = skipped == 0 ? 0 : head[skipped - 1].number() + 1;
    const auto header = std::ranges::find(head, layout_.header,
                                          [this](const SheetRow& row) { return line_of(row); });
    layout_.schema.format = fmt::format(
        "workbook, sheet {}, {}", excerpt(book_->sheets()[sheet_].name),
        header == head.end() ? "no header" : fmt::format("header in row {}", header->number() + 1));
  }

  const TableSchema& schema() const override { return layout_.schema; }

  void read(const ByteRange& /*range*/, std::span<const ColumnRequest> columns, RowSink& sink,
            ReadExtent& extent) override {
    RowCollector rows(columns.size(), sink);
    book_->read(sheet_, [&](const SheetRow& row, std::uint64_t position) {
      extent.lines = row.number() + 1;
      const std::string line = line_of(row);
      if (row.number() < first_row_ || (line == layout_.header && !trim(line).empty())) return true;
      if (trim(line).empty()) {
        rows.malformed(row.number(), line, "the row has cells only outside the table's columns",
                       "move them into the table");
        return true;
      }
      for (const ColumnRequest& request : columns) rows.add(text_of(row, request.column));
      rows.end_row(row.number(), line, position);
      return true;
    });
    rows.flush();
  }

 private:
  /// Also finds the columns that are in use.
  std::vector<SheetRow> read_head() {
    std::vector<SheetRow> head;
    std::size_t bytes = 0;
    std::size_t end_column = 0;
    book_->read(sheet_, [&](const SheetRow& row, std::uint64_t /*position*/) {
      const auto is_filled = [](const SheetCell& cell) { return !cell.text.empty(); };
      const std::size_t first = std::ranges::find_if(row.cells(), is_filled) - row.cells().begin();
      first_column_ = head.empty() ? first : std::min(first_column_, first);
      end_column = std::max(end_column, row.cells().size());
      head.push_back(row);
      bytes += row.bytes() + (row.cells().size() * sizeof(SheetCell));
      return head.size() < SampleCollector::most_rows && bytes < (32 << 20);
    });
    width_ = end_column - first_column_;
    return head;
  }

  /// Titles, header and types are found as in delimited text, by showing it the head as such.
  void detect(std::span<const SheetRow> head, const FileToOpen& file) {
    std::string text;
    for (const SheetRow& row : head) text += line_of(row) + '\n';
    InputOptions options = file.options;
    options.separator = "tab";
    options.quotes = "double";
    layout_ = detect_layout(file.source.name(), std::move(text), true, options);
  }

  std::string text_of(const SheetRow& row, std::size_t column) const {
    if (first_column_ + column >= row.cells().size()) return {};
    SheetCell cell = row.cells()[first_column_ + column];
    if (cell.is_number) std::ranges::replace(cell.text, '.', decimal_mark_);
    return std::move(cell.text);
  }

  /// On one line, with tabs.
  std::string line_of(const SheetRow& row) const {
    std::string line;
    for (std::size_t column = 0; column < width_; ++column) {
      std::string text = text_of(row, column);
      std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
      if (column > 0) line += '\t';
      line += text.find('"') == std::string::npos ? text : in_quotes(text, '"', '"');
    }
    return line;
  }

  std::unique_ptr<Workbook> book_;
  std::size_t sheet_;
  std::size_t first_column_ = 0;
  std::size_t width_ = 0;
  std::uint64_t first_row_ = 0;
  char decimal_mark_ = '.';
  DelimitedLayout layout_;
};

}  // namespace

std::unique_ptr<TableFile> open_workbook(const FileToOpen& file) {
  return std::make_unique<WorkbookFile>(file);
}

}  // namespace geoshard
