#include "io/formats/gdal/gdal_values.hpp"

#include <fmt/format.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <cpl_vsi.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "io/formats/gdal/gdal.hpp"

namespace geoshard {
namespace {

void append_date(std::string& out, OGRFeatureH feature, int field, bool with_clock) {
  int year = 0;
  int month = 0;
  int day = 0;
  int hour = 0;
  int minute = 0;
  float second = 0;
  int zone = 0;
  OGR_F_GetFieldAsDateTimeEx(feature, field, &year, &month, &day, &hour, &minute, &second, &zone);
  const auto to = std::back_inserter(out);
  fmt::format_to(to, "{:04}-{:02}-{:02}", year, month, day);
  if (!with_clock) return;
  const long millisecond = std::min(std::lround(second * 1000.0), second < 60 ? 59'999L : 60'999L);
  fmt::format_to(to, "T{:02}:{:02}:{:02}", hour, minute, millisecond / 1000);
  if (millisecond % 1000 != 0) fmt::format_to(to, ".{:03}", millisecond % 1000);
  // 100 is UTC, each step from it a quarter of an hour, and 0 and 1 state no offset.
  if (zone == 100) {
    out += 'Z';
  } else if (zone > 1) {
    const int offset = std::abs(zone - 100) * 15;
    fmt::format_to(to, "{}{:02}:{:02}", zone < 100 ? '-' : '+', offset / 60, offset % 60);
  }
}

}  // namespace

bool is_harmless(const std::string& warning) {
  constexpr std::array phrases = {"successfully parsed", "winding order", "organizePolygons",
                                  "Non closed ring"};
  return std::ranges::any_of(
      phrases, [&](const char* phrase) { return warning.find(phrase) != std::string::npos; });
}

std::string crs_of_layer(void* layer) {
  OGRSpatialReferenceH reference = OGR_L_GetSpatialRef(layer);
  if (reference == nullptr) return {};
  const char* const name = OSRGetName(reference);
  // A GeoPackage must name a system, and has these for none.
  if (name != nullptr && lower_case(name).starts_with("undefined")) return {};
  const char* const authority = OSRGetAuthorityName(reference, nullptr);
  if (authority != nullptr && std::string_view(authority) == "EPSG") {
    return std::string("EPSG:") + OSRGetAuthorityCode(reference, nullptr);
  }
  char* text = nullptr;
  const char* const options[] = {"FORMAT=WKT2", nullptr};
  OSRExportToWktEx(reference, &text, options);
  const GdalHandle<VSIFree> owner(text);
  return text == nullptr ? "" : text;
}

std::optional<ColumnType> type_of_field(void* field) {
  switch (OGR_Fld_GetType(field)) {
    case OFTInteger:
    case OFTInteger64:
      return ColumnType{OGR_Fld_GetSubType(field) == OFSTBoolean ? ValueType::boolean
                                                                 : ValueType::integer};
    case OFTReal:
      // So GDAL calls a Shapefile's whole numbers of many digits.
      if (OGR_Fld_GetWidth(field) > 0 && OGR_Fld_GetPrecision(field) == 0) return std::nullopt;
      return ColumnType{ValueType::real};
    case OFTDate:
      return ColumnType{ValueType::date};
    case OFTDateTime:
      return ColumnType{ValueType::time};
    default:
      return ColumnType();
  }
}

void append_field(std::string& out, void* feature, int field) {
  OGRFieldDefnH about = OGR_F_GetFieldDefnRef(feature, field);
  const OGRFieldType type = OGR_Fld_GetType(about);
  if (type == OFTReal) {
    const double value = OGR_F_GetFieldAsDouble(feature, field);
    fmt::format_to(std::back_inserter(out), "{}", value);
  } else if (type == OFTDate || type == OFTDateTime) {
    append_date(out, feature, field, type == OFTDateTime);
  } else if (OGR_Fld_GetSubType(about) == OFSTBoolean) {
    out += OGR_F_GetFieldAsInteger(feature, field) != 0 ? "true" : "false";
  } else {
    out += OGR_F_GetFieldAsString(feature, field);
  }
}

void assign_wkb(std::string& wkb, void* geometry) {
  wkb.resize(OGR_G_WkbSizeEx(geometry));
  OGR_G_ExportToIsoWkb(geometry, wkbNDR, reinterpret_cast<unsigned char*>(wkb.data()));
}

}  // namespace geoshard
