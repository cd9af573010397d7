#include <algorithm>
#include <set>

#include "core/numbers/number.hpp"
#include "io/bytes/held_whole.hpp"
#include "io/bytes/xml_reader.hpp"
#include "io/formats/workbook/workbook.hpp"

namespace geoshard {
namespace {

std::uint64_t count_in(const XmlReader& xml, std::string_view attribute) {
  return std::clamp<std::int64_t>(parse_integer(xml.attribute(attribute)).value_or(1), 1, 1 << 30);
}

/// From a duration such as PT08H10M00S; any other text as it is.
std::string clock_of(const std::string& duration) {
  std::string_view rest = duration;
  if (!rest.starts_with("PT")) return duration;
  rest.remove_prefix(2);
  double seconds = 0;
  for (const auto& [letter, unit_s] : {std::pair{'H', 3600}, {'M', 60}, {'S', 1}}) {
    const std::size_t end = rest.find(letter);
    if (end == std::string_view::npos) continue;
    const std::optional<double> amount = parse_number(rest.substr(0, end));
    if (!amount || *amount < 0 || *amount > 1e9) return duration;
    seconds += *amount * unit_s;
    rest.remove_prefix(end + 1);
  }
  return rest.empty() ? clock_text(seconds) : duration;
}

/// Goes through the sheets in their order. They are all in one part.
class OdsReader {
 public:
  explicit OdsReader(const ZipParts& zip) : zip_(zip), xml_(zip.open("content.xml"), zip.name()) {}

  /// Nothing after the last.
  std::optional<Workbook::Sheet> next_sheet() {
    for (; is_at_sheet_ || xml_.next_element(); is_at_sheet_ = false) {
      if (xml_.name() == "style") note_style();
      if (!is_sheet()) continue;
      is_at_sheet_ = false;
      Workbook::Sheet sheet{xml_.attribute("name"), hidden_.contains(xml_.attribute("style-name"))};
      spend(sizeof sheet + sheet.name.size());
      return sheet;
    }
    return std::nullopt;
  }

  void read_rows(Workbook::TakeRow take) {
    SheetRow row(zip_.name());
    for (std::uint64_t rows = 0; xml_.next_element() && !(is_at_sheet_ = is_sheet());) {
      // Below the sheets come copies of other files' ranges.
      if (xml_.depth() <= sheet_depth) return;
      if (xml_.name() != "table-row") continue;
      const std::uint64_t copies = count_in(xml_, "number-rows-repeated");
      row.start(std::exchange(rows, rows + copies));
      read_cells(row);
      if (row.cells().empty()) continue;
      spend((copies - 1) * (row.bytes() + row.cells().size()));
      for (; row.number() < rows; row.move_down()) {
        if (!take(row, xml_.position_on_disk())) return;
      }
    }
  }

 private:
  static constexpr int sheet_depth = 3;

  bool is_sheet() const { return xml_.name() == "table" && xml_.depth() == sheet_depth; }

  /// For what is held, or what a count of copies makes of a few bytes.
  void spend(std::uint64_t bytes) {
    spent_bytes_ += bytes;
    require_holdable(zip_.name(), spent_bytes_, zip_.bytes_on_disk(), save_sheet_hint);
  }

  void note_style() {
    const std::string style = xml_.attribute("name");
    xml_.walk([&](std::string_view name) {
      if (name != "table-properties" || xml_.attribute("display") != "false") return;
      spend(sizeof(std::string) + style.size());
      hidden_.insert(style);
    });
  }

  void read_cells(SheetRow& row) {
    std::uint64_t columns = 0;
    xml_.walk([&](std::string_view name) {
      if (name != "table-cell" && name != "covered-table-cell") return;
      const std::uint64_t copies = count_in(xml_, "number-columns-repeated");
      const SheetCell cell = read_cell();
      const std::size_t before = row.bytes();
      for (std::uint64_t i = 0; i < copies && (i == 0 || row.bytes() > before); ++i) {
        row.set(columns + i, cell);
      }
      columns += copies;
    });
  }

  SheetCell read_cell() {
    const std::string type = xml_.attribute("value-type");
    if (type == "date") return {xml_.attribute("date-value")};
    if (type == "time") return {clock_of(xml_.attribute("time-value"))};
    if (type == "boolean") return {xml_.attribute("boolean-value")};
    if (!type.empty() && type != "string" && type != "void")
      return number_cell(xml_.attribute("value"));
    const std::string formula = xml_.attribute("formula");
    if (!formula.empty() && type.empty()) return {formula.substr(formula.find(':') + 1)};
    SheetCell cell{xml_.attribute("string-value")};
    if (cell.text.empty()) cell.text = read_paragraphs();
    const bool is_error = cell.text.starts_with('#') || cell.text.starts_with("Err:");
    return !formula.empty() && is_error ? SheetCell() : cell;
  }

  /// Those of the cell itself, and not of its comment.
  std::string read_paragraphs() {
    std::string text;
    const auto take_text = [&](std::string_view piece) {
      require_holdable(zip_.name(), text.size(), zip_.bytes_on_disk(), save_sheet_hint);
      text += piece;
    };
    const auto take_mark = [&](std::string_view name) {
      if (name == "tab" || name == "line-break") take_text(name == "tab" ? "\t" : "\n");
      if (name != "s") return;
      spend(count_in(xml_, "c"));
      text.append(count_in(xml_, "c"), ' ');
    };
    const int own_depth = xml_.depth();
    int paragraphs = 0;
    xml_.walk([&](std::string_view name) {
      if (name != "p" || xml_.depth() != own_depth + 1) return;
      if (paragraphs++ > 0) take_text("\n");
      xml_.walk(take_mark, take_text);
    });
    return text;
  }

  const ZipParts& zip_;
  XmlReader xml_;
  std::set<std::string> hidden_;  ///< The styles of hidden sheets.
  std::uint64_t spent_bytes_ = 0;
  bool is_at_sheet_ = false;
};

class Ods : public Workbook {
 public:
  explicit Ods(ZipParts zip) : zip_(std::move(zip)) {
    for (OdsReader reader(zip_); auto sheet = reader.next_sheet();) {
      reader.read_rows([&](const SheetRow&, std::uint64_t) { return sheet->is_empty = false; });
      sheets_.push_back(std::move(*sheet));
    }
  }

  void read(std::size_t sheet, TakeRow take) const override {
    OdsReader reader(zip_);
    for (std::size_t i = 0; i <= sheet; ++i) reader.next_sheet();
    reader.read_rows(take);
  }

 private:
  ZipParts zip_;
};

}  // namespace

std::unique_ptr<Workbook> open_ods(ZipParts zip) { return std::make_unique<Ods>(std::move(zip)); }

}  // namespace geoshard
