#include "io/formats/json/geojson_output.hpp"

#include <cmath>

#include "core/numbers/number.hpp"
#include "core/utf8.hpp"
#include "geometry/globe/crs.hpp"
#include "geometry/members.hpp"
#include "geometry/ring.hpp"
#include "io/formats/gis_format.hpp"

namespace geoshard {
namespace {

constexpr std::string_view geometry_key = R"(},"geometry":)";

void append_position(std::string& out, Point point) {
  out += '[';
  append_number(out, point.x);
  out += ',';
  append_number(out, point.y);
  out += ']';
}

/// Shells run anticlockwise and holes clockwise.
void append_part(std::string& out, Part::Kind kind, std::span<const Point> points) {
  if (kind == Part::Kind::point) return append_position(out, points[0]);
  const double area = kind == Part::Kind::line ? 0 : signed_area(points);
  const bool reversed = kind == Part::Kind::shell ? area < 0 : area > 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    out += i == 0 ? '[' : ',';
    append_position(out, points[reversed ? points.size() - 1 - i : i]);
  }
  out += ']';
}

/// Appends the coordinates of the point, line or polygon that starts at `part`, and moves past it.
void append_member(std::string& out, GeometryView geometry, std::size_t& part) {
  const std::span<const Part> parts = geometry.parts();
  const bool polygon = parts[part].kind == Part::Kind::shell;
  if (polygon) out += '[';
  append_part(out, parts[part].kind, geometry.points_of(part));
  for (++part; part < parts.size() && parts[part].kind == Part::Kind::hole; ++part) {
    out += ',';
    append_part(out, Part::Kind::hole, geometry.points_of(part));
  }
  if (polygon) out += ']';
}

void open_geometry(std::string& out, GeometryType type) {
  out += R"({"type":")";
  out += geojson_name(type);
  out += type == GeometryType::collection ? R"(","geometries":)" : R"(","coordinates":)";
}

GeometryType type_of_member(Part::Kind kind) {
  if (kind == Part::Kind::point) return GeometryType::point;
  return kind == Part::Kind::line ? GeometryType::line_string : GeometryType::polygon;
}

void append_geometry(std::string& out, GeometryView geometry) {
  const bool single = geometry.type() <= GeometryType::polygon;
  const bool collection = geometry.type() == GeometryType::collection;
  open_geometry(out, geometry.type());
  if (!single) out += '[';
  for (std::size_t part = 0; part < geometry.parts().size();) {
    if (part > 0) out += ',';
    if (collection) open_geometry(out, type_of_member(geometry.parts()[part].kind));
    append_member(out, geometry, part);
    if (collection) out += '}';
  }
  out += single ? "}" : "]}";
}

void append_real(std::string& out, double value, int decimals) {
  if (!std::isfinite(value)) {
    out += "null";
    return;
  }
  const std::size_t start = out.size();
  append_number(out, value, decimals);
  // Readers take a column's type from how its numbers look.
  if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
}

class GeoJsonFormat : public GisFormat {
 public:
  explicit GeoJsonFormat(const TableLayout& table) : GisFormat(table, wgs84) {
    for (const Column& column : table.columns) {
      append_json_string(keys_.emplace_back(), repaired_utf8(column.name));
      keys_.back() += ':';
    }
  }

  void encode(std::span<const Value> row, std::string& record) override {
    const GeometryView* geometry = nullptr;
    record += R"({"type":"Feature","properties":{)";
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (is_geometry(layout().columns[i])) {
        geometry = std::get_if<GeometryView>(&row[i]);
        continue;
      }
      if (record.back() != '{') record += ',';
      record += keys_[i];
      append_property(record, layout().columns[i], row[i]);
    }
    record += geometry_key;
    if (geometry == nullptr || geometry->empty()) {
      record += "null";
    } else {
      append_geometry(record, written_shape(*geometry));
      if (layout().crs.empty()) note_extent(geometry->box());
    }
    record += '}';
  }

  std::unique_ptr<RecordWriter> writer(OutputFile& file, const FilePart& part) override {
    TextFrame frame{R"({"type":"FeatureCollection","features":[)"
                    "\n",
                    ",\n", "\n]}\n",
                    [this](std::string& out, Bytes record) { append_in_one_type(out, record); }};
    return text_writer(file, std::move(frame), part);
  }

 private:
  void note_extent(const Box& box) {
    const Box degrees{-360, -90, 360, 90};
    if (degrees.contains(box.min_x, box.min_y) && degrees.contains(box.max_x, box.max_y)) return;
    findings.has_coordinates_beyond_degrees = true;
  }

  void append_in_one_type(std::string& out, Bytes record) const {
    for (const GeometryType type :
         {GeometryType::point, GeometryType::line_string, GeometryType::polygon}) {
      if (!is_promoted(type)) continue;
      // Quotes within texts are escaped, so only the geometry follows this.
      const std::size_t start = record.find(geometry_key) + geometry_key.size();
      std::string opening;
      open_geometry(opening, type);
      if (!record.substr(start).starts_with(opening)) continue;
      out += record.substr(0, start);
      open_geometry(out, multi_of(type));
      out += '[';
      out += record.substr(start + opening.size(), record.size() - start - opening.size() - 2);
      out += "]}}";
      return;
    }
    out += record;
  }

  void append_property(std::string& out, const Column& column, const Value& value) {
    if (std::holds_alternative<std::monostate>(value)) {
      out += "null";
    } else if (column.type == Column::Type::real) {
      append_real(out, real_of(value), column.decimals);
    } else if (is_text(column.type)) {
      append_json_string(out, valid_text(value));
    } else if (is_temporal(column.type) || column.type == Column::Type::binary) {
      out += '"';
      append_as_text(out, column, value);
      out += '"';
    } else {
      append_as_text(out, column, value);
    }
  }

  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<TableFormat> make_geojson_format(const TableLayout& layout,
                                                 const WriterOptions& /*options*/) {
  return std::make_unique<GeoJsonFormat>(layout);
}

}  // namespace geoshard
