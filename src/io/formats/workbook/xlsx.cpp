#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/held_whole.hpp"
#include "io/bytes/xml_reader.hpp"
#include "io/formats/workbook/number_format.hpp"
#include "io/formats/workbook/workbook.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;

/// Excel writes a character that XML lacks as _x000D_.
std::string unescaped(std::string text) {
  for (auto at = text.find("_x00"); at != std::string::npos; at = text.find("_x00", at + 1)) {
    if (text.find_first_not_of("0123456789ABCDEFabcdef", at + 2) != at + 6 || text[at + 6] != '_') {
      continue;
    }
    std::string character;
    append_unescaped(character, "\\u" + text.substr(at + 2, 4));
    text.replace(at, 7, character);
  }
  return text;
}

/// From a cell's name, such as "AB12".
std::optional<std::size_t> column_of(std::string_view name) {
  std::size_t number = 0;
  for (const char letter : name.substr(0, 4)) {
    if (letter >= 'A' && letter <= 'Z') number = (number * 26) + (letter - 'A' + 1);
  }
  return number == 0 ? std::nullopt : std::optional(number - 1);
}

class Xlsx : public Workbook {
 public:
  explicit Xlsx(ZipParts zip) : zip_(std::move(zip)) {
    std::string book = "xl/workbook.xml";
    for (const auto& [id, link] : links_of("")) {
      if (link.kind == "officeDocument") book = link.part;
    }
    if (book.ends_with(".bin")) {
      throw Error(zip_.name() + ": Excel's binary workbooks are not read",
                  "save it as .xlsx or CSV");
    }
    const Links links = links_of(book);
    for (const auto& [id, link] : links) {
      if (link.kind == "sharedStrings") read_strings(link.part);
      if (link.kind == "styles") read_styles(link.part);
    }
    list_sheets(book, links);
    for (std::size_t i = 0; i < sheets_.size(); ++i) {
      Xlsx::read(i, [&](const SheetRow&, std::uint64_t) { return sheets_[i].is_empty = false; });
    }
  }

  void read(std::size_t sheet, TakeRow take) const override {
    XmlReader xml = open(sheet_parts_[sheet]);
    SheetRow row(zip_.name());
    for (std::int64_t rows = 0; xml.next_element();) {
      if (xml.name() != "row") continue;
      rows = std::max<std::int64_t>(parse_integer(xml.attribute("r")).value_or(rows + 1), 1);
      row.start(rows - 1);
      std::size_t column = 0;
      xml.walk([&](std::string_view name) {
        if (name != "c") return;
        column = column_of(xml.attribute("r")).value_or(column);
        row.set(column++, read_cell(xml));
      });
      if (!row.cells().empty() && !take(row, xml.position_on_disk())) return;
    }
  }

 private:
  struct Link {
    std::string kind;
    std::string part;
  };
  using Links = std::map<std::string, Link>;

  XmlReader open(const std::string& part) const {
    return {zip_.open(part), fmt::format("{}, part {}", zip_.name(), excerpt(part))};
  }

  void hold(std::size_t bytes) {
    held_bytes_ += sizeof(std::string) + bytes;
    require_holdable(zip_.name(), held_bytes_, zip_.bytes_on_disk(), save_sheet_hint);
  }

  /// A link leads only to a part of the same zip.
  Links links_of(const fs::path& part) {
    const fs::path folder = part.parent_path();
    Links links;
    for (XmlReader xml = open(folder / "_rels" / (part.filename().string() + ".rels"));
         xml.next_element();) {
      if (xml.name() != "Relationship") continue;
      const std::string id = xml.attribute("Id");
      const Link link{fs::path(xml.attribute("Type")).filename(),
                      (folder / xml.attribute("Target")).lexically_normal().relative_path()};
      hold(sizeof link + id.size() + link.kind.size() + link.part.size());
      links[id] = link;
    }
    return links;
  }

  void list_sheets(const std::string& book, Links links) {
    for (XmlReader xml = open(book); xml.next_element();) {
      if (xml.name() == "workbookPr" && xml.depth() == 1) {
        const std::string stated = xml.attribute("date1904");
        counts_from_1904_ = stated == "1" || stated == "true";
      }
      const auto link = links.extract(xml.name() == "sheet" ? xml.attribute("id") : "");
      if (!link || link.mapped().kind != "worksheet") continue;
      const std::string state = xml.attribute("state");
      sheets_.push_back({xml.attribute("name"), !state.empty() && state != "visible"});
      sheet_parts_.push_back(link.mapped().part);
      hold(sheets_.back().name.size());
    }
  }

  /// It may come in runs of several fonts, and with its pronunciation.
  std::string read_text(XmlReader& xml) const {
    std::string text;
    xml.walk([&](std::string_view name) {
      if (name == "t") text += xml.text();
      if (name == "rPh") xml.walk([](std::string_view) {});
      require_holdable(zip_.name(), text.size(), zip_.bytes_on_disk(), save_sheet_hint);
    });
    return unescaped(std::move(text));
  }

  void read_strings(const std::string& part) {
    for (XmlReader xml = open(part); xml.next_element();) {
      if (xml.name() == "si") hold(strings_.emplace_back(read_text(xml)).size());
    }
  }

  void read_styles(const std::string& part) {
    std::map<std::int64_t, NumberFormat> own;
    XmlReader xml = open(part);
    const auto take_format = [&](std::string_view name) {
      if (name != "numFmt" && name != "xf") return;
      hold(sizeof(NumberFormat));
      const std::int64_t id = parse_integer(xml.attribute("numFmtId")).value_or(0);
      if (name == "numFmt") {
        own[id] = NumberFormat(xml.attribute("formatCode"));
      } else {
        styles_.push_back(own.contains(id) ? own[id] : NumberFormat::built_in(id));
      }
    };
    while (xml.next_element()) {
      if (xml.name() == "numFmts" || xml.name() == "cellXfs") xml.walk(take_format);
    }
  }

  SheetCell read_cell(XmlReader& xml) const {
    const std::string type = xml.attribute("t");
    const auto style = static_cast<std::size_t>(parse_integer(xml.attribute("s")).value_or(0));
    std::string value;
    std::optional<std::string> formula;
    xml.walk([&](std::string_view name) {
      if (name == "v") value = xml.text();
      if (name == "is") value = read_text(xml);
      if (name == "f") formula = xml.text();
    });
    if (type == "e") return {};
    // Scripts save formulas without their results, which must not pass for empty cells.
    if (value.empty()) return {formula && type != "str" ? "=" + *formula : ""};
    if (type == "b") return {value == "0" || value == "false" ? "false" : "true"};
    if (type == "s") {
      const auto index = static_cast<std::size_t>(parse_integer(value).value_or(-1));
      if (index < strings_.size()) return {strings_[index]};
      throw Error(zip_.name() + ": a cell's text is missing from the workbook", "save it again");
    }
    if (!type.empty() && type != "n") return {std::move(value)};
    return (style < styles_.size() ? styles_[style] : NumberFormat())
        .cell_of(std::move(value), counts_from_1904_);
  }

  ZipParts zip_;
  std::vector<std::string> sheet_parts_;
  std::vector<std::string> strings_;
  std::vector<NumberFormat> styles_;
  std::uint64_t held_bytes_ = 0;
  bool counts_from_1904_ = false;
};

}  // namespace

std::unique_ptr<Workbook> open_xlsx(ZipParts zip) { return std::make_unique<Xlsx>(std::move(zip)); }

}  // namespace geoshard
