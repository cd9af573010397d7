#include "io/formats/geometry_field.hpp"

#include <array>
#include <charconv>

#include <fmt/format.h>
#include <algorithm>
#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geometry/building.hpp"
#include "geometry/well_known/wkb.hpp"
#include "geometry/well_known/wkt.hpp"
#include "geoshard/error.hpp"
#include "io/formats/json/json_geometry.hpp"

namespace geoshard {
namespace {

/// A field taken apart.
struct Encoded {
  std::string_view body;
  bool binary = false;
  std::string_view label;  ///< An SRID in decimal, an IRI after its '<', a JSON object, or nothing.
};

/// Holds the label of a binary field.
using SridDigits = std::array<char, 12>;

int hex_value(char digit) {
  if (digit >= '0' && digit <= '9') return digit - '0';
  const int letter = (digit | 0x20) - 'a';
  return letter >= 0 && letter < 6 ? letter + 10 : -1;
}

Bytes decode_hex(std::string_view hex, std::string& bytes) {
  if (hex.size() % 2 != 0) throw Error("the hex WKB has an odd number of digits");
  bytes.resize(hex.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const int high = hex_value(hex[2 * i]);
    const int low = hex_value(hex[(2 * i) + 1]);
    if (high < 0 || low < 0) throw Error(excerpt(hex) + " is neither WKT nor hex WKB");
    bytes[i] = static_cast<char>((high * 16) + low);
  }
  return bytes;
}

Encoded from_binary(Bytes wkb, SridDigits& digits) {
  constexpr std::uint32_t has_srid = 0x20000000;
  const auto word = [&](std::size_t at) {
    const auto value = load<std::uint32_t>(wkb.data() + at);
    return wkb[0] == 0 ? __builtin_bswap32(value) : value;
  };
  if (wkb.size() < 9 || (word(1) & has_srid) == 0) return {wkb, true};
  const auto srid = static_cast<std::int32_t>(word(5));
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), srid).ptr;
  return {wkb, true, {digits.data(), end}};
}

Encoded from_json(std::string_view field, std::string& wkb) {
  std::string line;
  std::string_view geometry = field;
  if (field.starts_with('[')) {
    const auto vertices = std::ranges::count(field, '[') - 1;
    // A track may have one fix, but a line not.
    geometry = line = fmt::format(R"({{"type":"{}","coordinates":{}}})",
                                  vertices == 1 ? "MultiPoint" : "LineString", field);
  } else if (field.find("\"geometry\"") != std::string_view::npos) {
    geometry = json_member(field, "geometry");
  }
  wkb.clear();
  JsonCursor json(geometry);
  std::string_view label = append_json_geometry(wkb, json);
  json.expect_end();
  if (field.find("\"crs\"") != std::string_view::npos) label = json_member(field, "crs");
  return {wkb, true, label.starts_with('{') ? label : std::string_view()};
}

/// `field` is not blank.
Encoded take_apart(std::string_view field, std::string& scratch, SridDigits& digits) {
  if (field[0] == 0 || field[0] == 1) return from_binary(field, digits);
  field = trim(field);
  if (field[0] == '{' || field[0] == '[') return from_json(field, scratch);
  if (field.starts_with("\\x") || field.starts_with("0x")) field.remove_prefix(2);
  if (field.starts_with('0')) return from_binary(decode_hex(field, scratch), digits);
  const bool has_iri = field.starts_with('<');
  if (has_iri || field.starts_with("SRID=") || field.starts_with("srid=")) {
    const std::size_t end = field.find(has_iri ? '>' : ';');
    if (end != std::string_view::npos) {
      return {trim(field.substr(end + 1)), false, field.substr(0, end).substr(has_iri ? 0 : 5)};
    }
  }
  return {field};
}

bool names_crs84(std::string_view name) {
  return name.ends_with("CRS84") || name.ends_with("CRS84h");
}

/// A compound system lists its map first, and then its heights.
std::string_view first_component(std::string_view name) {
  if (name.starts_with("urn:") && name.find(",crs:") != std::string_view::npos) {
    name.remove_prefix(name.find(',') + 1);
    return name.substr(0, name.find(','));
  }
  return name.find("crs-compound?") == std::string_view::npos ? name
                                                              : name.substr(0, name.find('&'));
}

std::string crs_of_label(std::string_view label) {
  if (label.empty()) return {};
  if (label.starts_with('{')) return crs_of_json(label);
  if (label.starts_with('<')) return crs_of_ogc_name(label.substr(1));
  const std::optional<std::int64_t> srid = parse_integer(label);
  if (!srid) throw Error("the SRID " + excerpt(label) + " is not a number");
  return *srid <= 0 ? std::string() : "EPSG:" + std::to_string(*srid);
}

}  // namespace

GeometryField::GeometryField(const std::string& own_crs, std::string wanted_crs, bool overrides,
                             const ShapeRules& rules)
    : wanted_crs_(std::move(wanted_crs)),
      overrides_(overrides),
      rules_(rules),
      unlabelled_{Conversion(own_crs, wanted_crs_, rules)} {}

std::optional<GeometryView> GeometryField::read(std::string_view field) {
  if (states_nothing(field)) return std::nullopt;
  SridDigits digits;
  const Encoded encoded = take_apart(field, scratch_, digits);
  if (encoded.body.empty()) return std::nullopt;
  const Treatment& treatment = treatment_for(encoded.label);
  builder_.clear();
  GeometryView geometry = encoded.binary ? read_wkb(encoded.body, builder_, mendings_)
                                         : read_wkt(encoded.body, builder_, mendings_);
  if (treatment.swaps_axes) {
    geometry = copy_of(geometry, builder_, [](Point point) { return Point{point.y, point.x}; });
  }
  return treatment.conversion.apply(geometry, builder_);
}

std::string GeometryField::stated_crs(std::string_view field) {
  if (states_nothing(field)) return {};
  std::string scratch;
  SridDigits digits;
  return crs_of_label(take_apart(field, scratch, digits).label);
}

const GeometryField::Treatment& GeometryField::treatment_for(std::string_view label) {
  if (label.empty() || overrides_) return unlabelled_;
  if (const auto known = labelled_.find(label); known != labelled_.end()) return known->second;
  const std::string crs = crs_of_label(label);
  if (crs.empty()) return unlabelled_;
  if (wanted_crs_.empty()) {
    throw Error("the geometry is in " + crs + ", but the first rows state no coordinate system",
                "give theirs with --crs");
  }
  // GeoSPARQL follows the system's own axis order, which an SRID never does.
  const bool swaps = label.starts_with('<') && !names_crs84(label) && is_latitude_first(crs);
  return labelled_.emplace(label, Treatment{Conversion(crs, wanted_crs_, rules_), swaps})
      .first->second;
}

std::string crs_of_ogc_name(std::string_view name) {
  name = first_component(name);
  if (names_crs84(name)) return wgs84;
  std::string_view code = name.substr(name.find_last_of(":/#") + 1);
  code = code.substr(0, code.find('+'));
  const bool from_epsg = lower_case(name).find("epsg") != std::string::npos && parse_integer(code);
  return from_epsg ? "EPSG:" + std::string(code) : std::string(name);
}

}  // namespace geoshard
