#include "io/formats/triples/triples_input.hpp"

#include <algorithm>
#include <array>

#include "core/codec.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "geometry/globe/crs.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/text_window.hpp"
#include "io/formats/row_collector.hpp"

namespace geoshard {
namespace {

[[noreturn]] void fail(const std::string& expected, std::string_view rest) {
  throw Error("not N-Triples: expected " + expected +
                  (rest.empty() ? " before the end of the line" : " at " + excerpt(rest)),
              "if it is Turtle, end its name in .ttl; if RDF/XML, in .rdf");
}

/// Takes an IRI, which it gives without the brackets, or a blank node.
std::string_view take_node(std::string_view& rest) {
  const bool blank = rest.starts_with("_:");
  std::size_t end = blank ? std::min(rest.find_first_of(" \t<"), rest.size()) : rest.find('>');
  if (!blank && (!rest.starts_with('<') || end == std::string_view::npos)) fail("an IRI", rest);
  if (blank && rest[end - 1] == '.') --end;
  const std::string_view node = blank ? rest.substr(0, end) : rest.substr(1, end - 1);
  rest = trim(rest.substr(blank ? end : end + 1));
  return node;
}

std::string_view take_quoted(std::string_view& rest) {
  for (std::size_t end = rest.find('"', 1); end != std::string_view::npos;
       end = rest.find('"', end + 1)) {
    const std::size_t backslashes = end - 1 - rest.find_last_not_of('\\', end - 1);
    if (backslashes % 2 != 0) continue;
    const std::string_view content = rest.substr(1, end - 1);
    rest = trim(rest.substr(end + 1));
    return content;
  }
  fail("a closing quote", {});
}

class TriplesFile : public TableFile {
 public:
  explicit TriplesFile(const FileToOpen& file)
      : schema_(schema_of_triples(file, "N-Triples")),
        source_(file.source),
        encoding_(file.options.encoding) {
    file.layout.empty() ? take_sample() : void(schema_ = decoded<TableSchema>(file.layout));
  }

  const TableSchema& schema() const override { return schema_; }

  void read(const ByteRange& range, std::span<const ColumnRequest> columns, RowSink& sink,
            ReadExtent& extent) override {
    RowCollector rows(columns.size(), sink);
    LineReader reader(source_, encoding_, range);
    Triple triple;
    for (; const auto line = reader.next(); ++extent.lines) {
      try {
        if (!parse_triple(*line, triple)) continue;
      } catch (const Error& error) {
        rows.malformed(extent.lines, *line, error.what(), error.hint());
        continue;
      }
      for (const ColumnRequest& request : columns) rows.add(triple[request.column]);
      rows.end_row(extent.lines, *line, reader.position_on_disk());
    }
    rows.flush();
  }

  RunCutter::Search row_search() const override { return find_line_start; }
  std::string layout() const override { return encoded(schema_); }

 private:
  void take_sample() {
    constexpr std::size_t most_lines = 10'000;
    SampleCollector sample(schema_);
    LineReader reader(source_, encoding_, {});
    Triple triple;
    bool has_triples = false;
    bool has_rows = false;
    for (std::size_t count = 0; !sample.full() && (count < most_lines || !has_rows); ++count) {
      const auto line = reader.next();
      if (!line) break;
      has_triples = has_triples || line->starts_with('<');
      try {
        if (!parse_triple(*line, triple)) continue;
        sample.add({triple.begin(), triple.end()});
        has_rows = true;
      } catch (const Error&) {
        has_rows = true;  // It is rejected when it is read, with its line.
      }
    }
    if (has_triples && !has_rows) throw no_geometry_triples(schema_.path);
  }

  TableSchema schema_;
  ByteSource source_;
  std::string encoding_;
};

}  // namespace

std::unique_ptr<TableFile> open_triples(const FileToOpen& file) {
  return std::make_unique<TriplesFile>(file);
}

bool parse_triple(std::string_view rest, Triple& triple) {
  if (rest.empty() || rest.starts_with('#')) return false;
  const std::string_view subject = take_node(rest);
  const std::string_view predicate = take_node(rest);
  const bool literal = rest.starts_with('"');
  const std::string_view object = literal ? take_quoted(rest) : take_node(rest);
  std::string_view type;
  if (literal && rest.starts_with("^^")) {
    rest.remove_prefix(2);
    type = take_node(rest);
  } else if (literal && rest.starts_with('@')) {
    rest = trim(rest.substr(std::min(rest.find_first_of(" \t."), rest.size())));
  }
  if (!rest.starts_with('.')) fail("a full stop", rest);
  rest = trim(rest.substr(1));
  if (!rest.empty() && (rest[0] != '#' || rest.find('\r') != std::string_view::npos)) {
    fail("a line feed", rest);
  }

  const bool declared =
      type.ends_with("wktLiteral") || type.ends_with("#WKT") || predicate.ends_with("asWKT");
  if (!literal || !(declared || is_geometry_literal(object))) return false;
  for (std::string& term : triple) term.clear();
  append_unescaped(triple[0], subject);
  append_unescaped(triple[1], predicate);
  append_unescaped(triple[2], object);
  if (!is_utf8(triple[0]) || !is_utf8(triple[1]))
    throw Error("the text is not UTF-8", "name its encoding with --encoding");
  return true;
}

TableSchema schema_of_triples(const FileToOpen& file, const std::string& syntax) {
  return {.path = file.source.name(),
          .format = syntax + ", of which the triples with WKT are rows",
          .columns = {"subject", "predicate", "object"},
          .types = {ColumnType(), ColumnType(), ColumnType()},
          .geometry_column = 2,
          .id_column = 0,
          .crs = file.options.crs.empty() ? wgs84 : file.options.crs};  // GeoSPARQL's default.
}

Error no_geometry_triples(const std::string& path) {
  return Error(path + ": no triple has a WKT literal",
               "export the geometries with geo:asWKT; GML and GeoJSON literals are not read");
}

bool is_geometry_literal(std::string_view text) {
  text = trim(text);
  if (text.starts_with("<http") || text.starts_with("<urn:")) {
    text = trim(text.substr(text.find('>') + 1));
  } else if (text.starts_with("SRID=")) {
    text = trim(text.substr(text.find(';') + 1));
  }
  const std::string head = lower_case(text.substr(0, 128));
  std::string_view rest = head;
  if (rest.starts_with("multi")) rest.remove_prefix(5);
  for (const std::string_view type :
       {"point", "linestring", "polygon", "geometrycollection", "circularstring", "compoundcurve",
        "curvepolygon", "curve", "surface"}) {
    if (!rest.starts_with(type)) continue;
    rest.remove_prefix(std::min(rest.find_first_not_of(" zm", type.size()), rest.size()));
    if (rest == "empty") return true;
    // A label such as "Point (Texas)" has no number after the bracket.
    const std::size_t first = rest.find_first_not_of("( +-.");
    return rest.starts_with('(') && first != std::string_view::npos &&
           (type == "geometrycollection" || (rest[first] >= '0' && rest[first] <= '9') ||
            is_geometry_literal(rest.substr(first)));
  }
  return false;
}

}  // namespace geoshard
