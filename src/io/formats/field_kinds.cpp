#include "io/formats/field_kinds.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "core/time/time_parser.hpp"

namespace geoshard {
namespace {

bool holds_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

/// In lower case, what follows the type's name and dimensions at the start of the field.
std::optional<std::string> after_wkt_type(std::string_view field) {
  constexpr std::array<std::string_view, 10> types = {
      "point",          "linestring",    "linearring",   "polygon", "geometrycollection",
      "circularstring", "compoundcurve", "curvepolygon", "curve",   "surface"};
  const std::string start = lower_case(trim(field).substr(0, 80));
  std::string_view rest = start;
  if (rest.starts_with("srid=")) rest = trim(rest.substr(rest.find(';') + 1));
  if (rest.starts_with("multi")) rest.remove_prefix(5);
  for (const std::string_view type : types) {
    if (!rest.starts_with(type)) continue;
    return std::string(
        rest.substr(std::min(rest.find_first_not_of(" zm", type.size()), rest.size())));
  }
  return std::nullopt;
}

std::string start_without_blanks(std::string_view field) {
  std::string start(field.substr(0, 120));
  std::erase_if(start, [](unsigned char c) { return c <= ' '; });
  return start;
}

}  // namespace

bool looks_like_geojson(std::string_view field) {
  constexpr auto starts = std::to_array<std::string_view>(
      {R"({"coordinates":[)", R"({"type":"Point")", R"({"type":"LineString")",
       R"({"type":"Polygon")", R"({"type":"MultiPoint")", R"({"type":"MultiLineString")",
       R"({"type":"MultiPolygon")", R"({"type":"GeometryCollection")", R"({"type":"Feature")"});
  if (!trim(field).starts_with('{')) return false;
  const std::string start = start_without_blanks(field);
  return std::ranges::any_of(starts, [&start](auto usual) { return start.starts_with(usual); });
}

bool looks_like_vertex_list(std::string_view field) {
  if (!field.starts_with('[')) return false;
  const std::string start = start_without_blanks(field);
  return start.size() > 6 && start.starts_with("[[") && start[2] != '[' &&
         holds_only(start, "0123456789+-.,eE[]");
}

bool looks_like_geometry(std::string_view field) {
  if (looks_like_geojson(field)) return true;
  if (const auto rest = after_wkt_type(field)) return rest->starts_with('(') || *rest == "empty";
  field = trim(field);
  if (field.starts_with("\\x") || field.starts_with("0x")) field.remove_prefix(2);
  const bool has_byte_order_and_type = field.size() >= 18 &&
                                       (field.starts_with("01") || field.starts_with("00")) &&
                                       field.substr(2, 8).find("00") != std::string_view::npos;
  const bool holds_a_point = field.size() >= 42 || field.ends_with("00000000");
  return has_byte_order_and_type && holds_a_point &&
         holds_only(field.substr(0, 200), "0123456789abcdefABCDEF");
}

bool is_cut_off_wkt(std::string_view field) {
  field = trim(field);
  if (field.starts_with("SRID=")) {
    if (field.find(';') == std::string_view::npos) return true;
  } else if (field.starts_with('(') && field.size() > 1 &&
             holds_only(field.substr(1, 1), "(-0123456789")) {
    return field.find(')') == std::string_view::npos;
  }
  const auto rest = after_wkt_type(field);
  return rest && rest->starts_with('(') &&
         std::ranges::count(field, '(') > std::ranges::count(field, ')');
}

bool looks_like_value(std::string_view field) {
  field = trim(field);
  const std::string_view start = field.substr(0, 80);
  const std::size_t digit = start.find_first_of("0123456789");
  if (digit == std::string_view::npos) return looks_like_geometry(field);
  // A misspelt geometry is a bad row, not a header.
  const std::size_t bracket = start.find('(');
  const bool has_coordinates =
      (bracket < digit && holds_only(start.substr(bracket), "0123456789+-.,() ")) ||
      (after_wkt_type(field) && start.find(',', start.find(' ', digit)) != std::string_view::npos);
  return has_coordinates ||
         (holds_only(start.substr(0, digit), "+-.,") &&
          holds_only(start, "0123456789+-.,:/ eETZ")) ||
         looks_like_geometry(field) || TimeParser("day-first").parse(start) ||
         TimeParser("month-first").parse(start);
}

}  // namespace geoshard
