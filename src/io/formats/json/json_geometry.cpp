#include "io/formats/json/json_geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geometry/well_known/loose_rings.hpp"
#include "geometry/well_known/wkb_header.hpp"
#include "geoshard/error.hpp"
#include "io/formats/geometry_field.hpp"

namespace geoshard {
namespace {

/// Appends the count of an array, and then what `put_element` makes of each element.
template <class PutElement>
void put_array(std::string& wkb, JsonCursor& json, const PutElement& put_element) {
  const std::size_t place = wkb.size();
  std::uint32_t count = 0;
  put(wkb, count);
  json.elements([&] {
    put_element();
    ++count;
  });
  std::memcpy(&wkb[place], &count, sizeof count);
}

/// An empty position gives NaN, which is how WKB writes an empty point.
Point take_position(JsonCursor& json, bool may_be_empty = false) {
  std::array<double, 2> xy{std::nan(""), std::nan("")};
  std::size_t count = 0;
  json.elements([&] {
    if (count < xy.size()) {
      xy[count++] = json.number();
    } else {
      json.raw();
    }
  });
  if (count == 1 || (count == 0 && !may_be_empty)) throw Error("a position needs two coordinates");
  return {xy[0], xy[1]};
}

void put_coordinates(std::string& wkb, JsonCursor& json, GeometryType type) {
  const auto put_line = [&] { put_array(wkb, json, [&] { put(wkb, take_position(json)); }); };
  put_wkb_header(wkb, type);
  if (type == GeometryType::point) {
    put(wkb, take_position(json, true));
  } else if (type == GeometryType::line_string) {
    put_line();
  } else if (type == GeometryType::polygon) {
    put_array(wkb, json, put_line);
  } else {
    const auto member = static_cast<GeometryType>(static_cast<int>(type) - 3);
    put_array(wkb, json, [&] { put_coordinates(wkb, json, member); });
  }
}

GeometryType type_named(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon"});
  const auto* const found = std::ranges::find(names, lower_case(name));
  if (found == names.end()) throw Error("unknown geometry type " + excerpt(name));
  return static_cast<GeometryType>(found - names.begin() + 1);
}

void put_esri_rings(std::string& wkb, JsonCursor& json) {
  LooseRings rings;
  json.elements([&] {
    std::vector<Point>& ring = rings.emplace_back();
    json.elements([&] { ring.push_back(take_position(json)); });
    if (ring.empty()) rings.pop_back();
  });
  append_esri_polygon(wkb, rings);
}

/// The members of an Esri point or envelope, which are null or "NaN" if it is empty.
class EsriNumbers {
 public:
  bool take(std::string_view key, JsonCursor& json) {
    const auto* const name = std::ranges::find(names, key);
    if (name == names.end()) return false;
    any_ = true;
    const std::string text = json.text();
    std::optional<double>& value = values_[name - names.begin()];
    value = parse_number(text);
    if (!value && !states_nothing(text)) {
      throw Error("the coordinate " + excerpt(text) + " is not a number");
    }
    return true;
  }

  bool any() const { return any_; }

  void put_geometry(std::string& wkb) const {
    const auto& [x, y, west, south, east, north] = values_;
    if (x && y) {
      put_wkb_header(wkb, GeometryType::point);
      put(wkb, Point{*x, *y});
    } else if (west && south && east && north) {
      put_wkb_header(wkb, GeometryType::polygon);
      put(wkb, std::array<std::uint32_t, 2>{1, 5});
      put(wkb,
          std::array{*west, *south, *east, *south, *east, *north, *west, *north, *west, *south});
    }
  }

 private:
  static constexpr auto names =
      std::to_array<std::string_view>({"x", "y", "xmin", "ymin", "xmax", "ymax"});

  std::array<std::optional<double>, names.size()> values_;
  bool any_ = false;
};

/// Takes the value of a member that is a whole geometry by itself.
bool put_member(std::string& wkb, JsonCursor& json, std::string_view key) {
  if (key == "geometries") {
    put_wkb_header(wkb, GeometryType::collection);
    put_array(wkb, json, [&] {
      const std::size_t before = wkb.size();
      append_json_geometry(wkb, json);
      if (wkb.size() == before) throw Error("a geometry collection holds a null");
    });
  } else if (key == "rings") {
    put_esri_rings(wkb, json);
  } else if (key == "paths") {
    put_coordinates(wkb, json, GeometryType::multi_line_string);
  } else if (key == "points") {
    put_coordinates(wkb, json, GeometryType::multi_point);
  } else if (key == "curveRings" || key == "curvePaths") {
    throw Error("the geometry has curves", "export it with curves turned into straight segments");
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string_view append_json_geometry(std::string& wkb, JsonCursor& json) {
  const std::size_t start = wkb.size();
  std::string type;
  std::string_view untyped_coordinates;
  std::string_view reference;
  EsriNumbers numbers;
  bool has_members = false;
  json.members([&](std::string_view key) {
    has_members = true;
    if (wkb.size() > start && holds_coordinates(key)) throw Error("a geometry has two shapes");
    if (key == "type") {
      type = json.text();
    } else if (key == "coordinates" && !type.empty()) {
      put_coordinates(wkb, json, type_named(type));
    } else if (key == "coordinates") {
      untyped_coordinates = json.raw();
    } else if (key == "spatialReference") {
      reference = json.raw();
    } else if (!put_member(wkb, json, key) && !numbers.take(key, json)) {
      json.raw();
    }
  });
  if (wkb.size() > start || !has_members) return reference;
  if (!untyped_coordinates.empty()) {
    JsonCursor coordinates(untyped_coordinates);
    put_coordinates(wkb, coordinates, type_named(type));
  } else if (numbers.any()) {
    numbers.put_geometry(wkb);
  } else {
    throw Error("the geometry is neither GeoJSON nor Esri JSON: it has no coordinates");
  }
  return reference;
}

bool holds_coordinates(std::string_view key) {
  return key == "coordinates" || key == "geometries" || key == "rings" || key == "paths" ||
         key == "points";
}

std::string crs_of_json(std::string_view object) {
  for (const std::string_view key : {"latestWkid", "wkid"}) {
    if (const auto code = parse_number(json_text(object, key)); code && *code > 0) {
      // Esri's own codes start where EPSG's end.
      return fmt::format("{}:{}", *code < 32768 ? "EPSG" : "ESRI", *code);
    }
  }
  const std::string_view properties = json_member(object, "properties");
  if (properties.empty()) return json_text(object, "wkt");
  if (const std::string code = json_text(properties, "code"); !code.empty()) return "EPSG:" + code;
  const std::string name = json_text(properties, "name");
  if (name.empty()) throw Error("the \"crs\" member names no coordinate system");
  return crs_of_ogc_name(name);
}

}  // namespace geoshard
