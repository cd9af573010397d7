#include "io/formats/delimited/delimited_format.hpp"

#include <algorithm>
#include <bit>

#include "core/numbers/number.hpp"
#include "geometry/well_known/wkt.hpp"
#include "io/formats/delimited/formula_guard.hpp"

namespace geoshard {
namespace {

/// Eight bytes at a time, since a join writes a long list of relations in every row.
bool needs_quotes(std::string_view text, char separator) {
  const auto is_special = [separator](auto c) {
    return (c == separator) | (c == '"') | (c == '\n') | (c == '\r');
  };
  using Word = char __attribute__((vector_size(8)));
  if (text.size() < sizeof(Word)) return std::ranges::any_of(text, is_special);
  auto found = is_special(load<Word>(text.data() + text.size() - sizeof(Word)));
  for (; text.size() > sizeof(Word); text.remove_prefix(sizeof(Word))) {
    found |= is_special(load<Word>(text.data()));
  }
  return std::bit_cast<std::uint64_t>(found) != 0;
}

class DelimitedFormat : public TableFormat {
 public:
  DelimitedFormat(TableLayout layout, char separator, bool verbatim)
      : layout_(std::move(layout)), separator_(separator), verbatim_(verbatim) {}

  bool holds_geometry() const override { return false; }

  void encode(std::span<const Value> row, std::string& record) override {
    for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
      if (layout_.columns[i].type == Column::Type::geometry) continue;
      append_value(record, layout_.columns[i], row[i]);
      record += separator_;
    }
    record.back() = '\n';
    // A lone empty field would be a blank row, which readers drop.
    if (record.size() == 1) record = "\"\"\n";
  }

  std::unique_ptr<RecordWriter> writer(OutputFile& file, const FilePart& part) override {
    if (!part.is_first) return text_writer(file, {}, part);
    std::string header;
    for (const Column& column : layout_.columns) {
      if (column.type == Column::Type::geometry) continue;
      append_text(header, column.name, true);
      header += separator_;
    }
    header.back() = '\n';
    return text_writer(file, {.opening = header}, part);
  }

 private:
  void append_value(std::string& out, const Column& column, const Value& value) {
    const auto* const text = std::get_if<std::string_view>(&value);
    if (text != nullptr && is_text(column.type)) {
      append_text(out, *text, column.type == ValueType::text);
    } else if (text != nullptr || std::holds_alternative<std::int64_t>(value)) {
      append_as_text(out, column, value);
    } else if (const auto* const real = std::get_if<double>(&value)) {
      append_number(out, *real, column.decimals);
    } else if (const auto* const geometry = std::get_if<GeometryView>(&value)) {
      wkt_.clear();
      append_wkt(wkt_, *geometry);
      append_text(out, wkt_, false);
    }
  }

  void append_text(std::string& out, std::string_view text, bool is_from_user) {
    const bool is_quoted = needs_quotes(text, separator_);
    if (is_quoted) out += '"';
    if (is_from_user && !verbatim_ && needs_guard(text)) {
      out += '\'';
      ++findings.escaped_formulas;
    }
    for (std::size_t quote = 0; is_quoted && (quote = text.find('"')) != std::string_view::npos;) {
      out.append(text, 0, quote + 1) += '"';
      text.remove_prefix(quote + 1);
    }
    out += text;
    if (is_quoted) out += '"';
  }

  TableLayout layout_;
  char separator_;
  bool verbatim_;
  std::string wkt_;
};

}  // namespace

std::unique_ptr<TableFormat> make_csv_format(const TableLayout& layout,
                                             const WriterOptions& options) {
  return std::make_unique<DelimitedFormat>(layout, ',', options.verbatim);
}

std::unique_ptr<TableFormat> make_tsv_format(const TableLayout& layout,
                                             const WriterOptions& options) {
  return std::make_unique<DelimitedFormat>(layout, '\t', options.verbatim);
}

}  // namespace geoshard
