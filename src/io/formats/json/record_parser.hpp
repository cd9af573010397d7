#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "core/function_ref.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/formats/json/json_cursor.hpp"
#include "io/formats/json/json_geometry.hpp"

namespace geoshard {

constexpr std::size_t longest_nested_name_bytes = 1000;
constexpr std::string_view geometry_name = "geometry";

/// A feature's own "id" keeps this name where its properties have one too.
constexpr std::string_view feature_id_name = "feature.id";

/// Turns a record into named fields. Nested objects give dotted names, and the geometry WKB.
class RecordParser {
 public:
  /// An array is given as it is written. A geometry is nested too, unless it is null.
  using Visit = FunctionRef<void(std::string_view name, std::string_view value, JsonKind)>;

  /// What the records so far have shown.
  bool has_properties = false;
  bool has_attributes = false;
  bool has_geometry = false;
  std::string reference;  ///< The "spatialReference" of the latest geometry.

  void parse(std::string_view record, Visit visit) {
    JsonCursor json(record);
    if (json.peek() != '{') throw Error(excerpt(record) + " is not a feature");
    reference.clear();
    json.members([&](std::string_view key) {
      name_.clear();
      if (key == "properties" || key == "attributes") {
        (key == "properties" ? has_properties : has_attributes) = true;
        // PHP writes an empty object as an empty array.
        json.peek() == '[' ? void(json.raw()) : flatten(json, visit);
      } else if (key == geometry_name && json.peek() != '"') {
        geometry(json, visit);
      } else if (holds_coordinates(key) && json.peek() == '[' && is_shape(record, key, json)) {
        JsonCursor whole(record);
        geometry(whole, visit);
        json.raw();
      } else {
        other_member(key, json, visit);
      }
    });
    json.expect_end();
  }

 private:
  /// Whether the list that comes next is empty, or has that character first within it.
  static bool list_starts_with(const JsonCursor& json, char first) {
    const std::string_view inside = trim(json.rest().substr(1));
    return inside.starts_with(first) || inside.starts_with(']');
  }

  /// Tells a bare geometry from a record with a list of that name.
  static bool is_shape(std::string_view record, std::string_view key, const JsonCursor& json) {
    if (!json_member(record, geometry_name).empty()) return false;
    if (key == "paths" || key == "rings") return list_starts_with(json, '[');
    const std::string type = lower_case(json_text(record, "type"));
    return type.ends_with("point") || type.ends_with("linestring") || type.ends_with("polygon") ||
           type == "geometrycollection";
  }

  void other_member(std::string_view key, JsonCursor& json, Visit visit) {
    if (key == "features" && json.peek() == '[' && list_starts_with(json, '{')) {
      throw Error("the line holds a whole collection", "give the file the ending .geojson");
    }
    if (key == "bbox" || key == "crs") {
      const std::string_view value = json.raw();
      if (key == "crs" && value.starts_with('{')) reference = value;
    } else if (key == "type" && json.peek() == '"') {
      const std::string_view type = json.text(unescaped_);
      if (type == "Topology") throw Error("this is TopoJSON", "end the file's name in .topojson");
      if (type != "Feature") visit(key, type, JsonKind::string);
    } else {
      name_ = key == "id" ? feature_id_name : key;
      field(json, visit);
    }
  }

  void geometry(JsonCursor& json, Visit visit) {
    has_geometry = true;
    wkb_.clear();
    if (const std::string_view own = append_json_geometry(wkb_, json); !own.empty())
      reference = own;
    visit(geometry_name, wkb_, wkb_.empty() ? JsonKind::null : JsonKind::nested);
  }

  void flatten(JsonCursor& json, Visit visit) {
    const std::size_t prefix = name_.size();
    json.members([&](std::string_view key) {
      name_.resize(prefix);
      if (prefix == 0 && key == geometry_name) name_ = "properties.";
      name_ += key;
      field(json, visit);
    });
  }

  /// Under another name than "geometry" it is a column of GeoJSON.
  static bool is_geometry_object(const JsonCursor& json) {
    const std::string_view start = json.rest().substr(0, 120);
    return start.find("coordinates") != std::string_view::npos && looks_like_geojson(start) &&
           !json_member(JsonCursor(json).raw(), "type").empty();
  }

  void field(JsonCursor& json, Visit visit) {
    if (json.peek() == '{' && !is_geometry_object(json)) {
      if (name_.size() > longest_nested_name_bytes) {
        throw Error(
            fmt::format("the name of a nested property is longer than the limit of {} bytes",
                        longest_nested_name_bytes));
      }
      name_ += '.';
      flatten(json, visit);
    } else {
      const JsonKind kind = json.kind();
      visit(name_, json.text(unescaped_), kind);
    }
  }

  std::string name_;
  std::string unescaped_;
  std::string wkb_;
};

}  // namespace geoshard
