#include "io/read/bbox_warning.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/crs.hpp"

namespace geoshard {
namespace {

/// As PROJ names it: "metre", "US survey foot".
std::string unit_of(const std::string& crs) {
  using Json = nlohmann::json;
  const Json whole = Json::parse(crs_as_projjson(crs));
  const Json* map = &whole;
  // A system with a datum shift, or with heights, wraps that of the map.
  while (map->contains("source_crs") || map->contains("components"))
    map = map->contains("source_crs") ? &map->at("source_crs") : &map->at("components").at(0);
  const Json unit =
      map->value(Json::json_pointer("/coordinate_system/axis/0/unit"), Json("unknown"));
  return (unit.is_object() ? unit.at("name") : unit).get<std::string>();
}

}  // namespace

std::string bbox_keeps_nothing(const std::string& things, const Box& bbox, const std::string& crs) {
  const std::string start = "no " + things + " lies within --bbox, which is WEST,SOUTH,EAST,NORTH";
  if (crs.empty()) return start + " in the units of the file's own coordinates";
  if (is_in_degrees(crs)) return start + " in degrees, with longitudes before latitudes";
  return fmt::format("{} in {}, whose unit is the {}{}", start, describe_crs(crs), unit_of(crs),
                     can_be_degrees(bbox) ? ", not the degree" : "");
}

}  // namespace geoshard
