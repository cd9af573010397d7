#include "io/formats/arrow/geo_metadata.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "core/utf8.hpp"
#include "geometry/globe/crs.hpp"
#include "io/formats/gis_format.hpp"
#include "io/formats/json/json_cursor.hpp"

namespace geoshard {
namespace {

bool has_spherical_edges(std::string_view description) {
  const std::string edges = json_text(description, "edges");
  return !edges.empty() && edges != "planar";
}

std::vector<std::string> covering_columns(std::string_view description) {
  const std::string_view box = json_member(json_member(description, "covering"), "bbox");
  std::vector<std::string> names;
  for (const char* const side : box_sides) {
    const std::string_view listed = json_member(box, side);
    if (!listed.starts_with('[')) return {};
    std::string& name = names.emplace_back();
    JsonCursor path(listed);
    path.elements([&] { name += (name.empty() ? "" : ".") + path.text(); });
  }
  return names;
}

std::string in_quotes(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

}  // namespace

std::string crs_of_projjson(std::string_view json) {
  if (!json.starts_with('{')) {
    const std::string name = JsonCursor(json).text();
    return name.starts_with('{') ? crs_of_projjson(name) : name == "OGC:CRS84" ? wgs84 : name;
  }
  const std::string_view id = json_member(json, "id");
  const std::string code = json_text(id, "authority") + ":" + json_text(id, "code");
  if (code == "OGC:CRS84") return wgs84;
  return code.starts_with("EPSG:") ? code : std::string(json);
}

GeoColumn read_geo_key(std::string_view json, const std::string& wanted) {
  const std::string_view described = json_member(json, "columns");
  const std::string name =
      json_member(described, wanted).empty() ? json_text(json, "primary_column") : wanted;
  const std::string_view column = json_member(described, name);
  const std::string_view crs = json_member(column, "crs");
  return {name, lower_case(json_text(column, "encoding")),
          crs.empty() ? wgs84 : crs_of_projjson(crs), has_spherical_edges(column),
          covering_columns(column)};
}

GeoEncodings encodings_in_geo_key(std::string_view json) {
  GeoEncodings encodings;
  const std::string_view described = json_member(json, "columns");
  if (described.empty()) return encodings;
  JsonCursor columns(described);
  columns.members([&](std::string_view name) {
    std::string& encoding = encodings[std::string(name)];
    encoding = lower_case(json_text(columns.raw(), "encoding"));
  });
  return encodings;
}

GeoColumn read_geoarrow(const GeoArrowField& field) {
  if (field.metadata.empty()) return {field.name, field.encoding};
  const std::string_view crs = json_member(field.metadata, "crs");
  return {field.name, field.encoding, crs.empty() ? "" : crs_of_projjson(crs),
          has_spherical_edges(field.metadata)};
}

std::string write_geo_key(const std::string& name, std::span<const GeometryType> types,
                          const std::string& crs, const std::string& box_column) {
  std::vector<std::string> listed;
  for (const GeometryType type : types) listed.push_back(in_quotes(geojson_name(type)));
  std::vector<std::string> sides;
  sides.reserve(box_sides.size());
  for (const char* const side : box_sides) {
    sides.push_back(fmt::format(R"("{0}":[{1},"{0}"])", side, in_quotes(box_column)));
  }
  const std::string covering =
      box_column.empty() ? ""
                         : fmt::format(R"(,"covering":{{"bbox":{{{}}}}})", fmt::join(sides, ","));
  return fmt::format(R"({{"version":"1.1.0","primary_column":{0},"columns":{{{0}:)"
                     R"({{"encoding":"WKB","geometry_types":[{1}],"crs":{2}{3}}}}}}})",
                     in_quotes(name), fmt::join(listed, ","),
                     crs.empty() ? "null" : crs_as_projjson(crs), covering);
}

std::string write_geoarrow(const std::string& crs) {
  return crs.empty() ? "{}"
                     : fmt::format(R"({{"crs":{},"crs_type":"projjson"}})", crs_as_projjson(crs));
}

}  // namespace geoshard
