#include "io/formats/gdal/layer_writer.hpp"

#include <cpl_string.h>
#include <fmt/format.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/system/io_counts.hpp"
#include "core/time/time.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;

OGRFieldType field_type(const Column& column) {
  switch (column.type) {
    case Column::Type::boolean:
      return OFTInteger;
    case Column::Type::integer:
      return OFTInteger64;
    case Column::Type::real:
      return OFTReal;
    case Column::Type::decimal:
      return column.decimals == 0 ? OFTInteger64 : OFTReal;
    case Column::Type::date:
      return OFTDate;
    case Column::Type::time:
    case Column::Type::clock_time:
      return OFTDateTime;
    case Column::Type::binary:
      return OFTBinary;
    default:
      return OFTString;
  }
}

GDALDatasetH open_written(const std::string& place, const char* driver, unsigned mode) {
  const char* const drivers[] = {driver, nullptr};
  return GDALOpenEx(place.c_str(), GDAL_OF_VECTOR | mode, drivers, nullptr, nullptr);
}

bool is_harmless(const std::string& warning) {
  return warning.find("non conformant file extension") != std::string::npos;
}

}  // namespace

LayerPlan::Field field_for(const Column& column) { return {column.name, field_type(column)}; }

LayerPlan LayerFormat::usual_plan(const char* driver, const char* format,
                                  const char* ending) const {
  LayerPlan plan{driver, format, ending, wkbNone};
  const std::vector<GeometryType> types = geometry_types();
  for (const Column& column : layout().columns) {
    if (is_geometry(column)) {
      plan.geometry_type =
          types.size() == 1 ? static_cast<OGRwkbGeometryType>(types[0]) : wkbUnknown;
    } else {
      plan.fields.push_back(field_for(column));
    }
  }
  return plan;
}

void LayerFormat::count_finer_times(std::span<const Value> row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto* const time_us = std::get_if<std::int64_t>(&row[i]);
    if (time_us == nullptr || !is_temporal(layout().columns[i].type)) continue;
    if (*time_us % 1000 != 0 && !is_estimated_time(layout().columns[i])) ++findings.coarsened_times;
  }
}

LayerWriter::LayerWriter(OutputFile& file, const FilePart& part, const TableLayout& layout,
                         LayerPlan plan)
    : plan_(std::move(plan)),
      gdal_(plan_.settings),
      path_(file.path()),
      earlier_draft_(part.earlier_draft),
      columns_(layout.columns),
      values_(path_, plan_.format) {
  if (earlier_draft_.empty()) {
    // GDAL wants a file that does not exist yet, and makes a folder of one with another ending.
    const std::string draft = fs::absolute(file.draft().path());
    new_file_.emplace(draft + plan_.ending, draft);
    dataset_.reset(GDALCreate(GDALGetDriverByName(plan_.driver), place().c_str(), 0, 0, 0,
                              GDT_Unknown, nullptr));
  } else {
    dataset_.reset(open_written(place(), plan_.driver, GDAL_OF_UPDATE));
  }
  require(dataset_ != nullptr);
  create_layer(layout);
  feature_.reset(OGR_F_Create(OGR_L_GetLayerDefn(layer_)));
}

void LayerWriter::write(Bytes record) {
  ByteReader reader(record);
  int field = 0;
  for (const Column& column : columns_) {
    const std::optional<Bytes> value = take_value(reader, column);
    if (is_geometry(column)) {
      set_geometry(value);
    } else if (value) {
      set_field(field++, column, *value);
    } else {
      OGR_F_SetFieldNull(feature_.get(), field++);
    }
  }
  OGR_F_SetFID(feature_.get(), OGRNullFID);
  require(OGR_L_CreateFeature(layer_, feature_.get()) == OGRERR_NONE);
  ++rows_;
}

void LayerWriter::close() {
  feature_.reset();
  dataset_.reset();
  require(true);
}

void LayerWriter::finish() {
  close();
  check_closed_file();
  if (new_file_) io_counts().written_bytes += fs::file_size(place());
  if (!new_file_) return sync_file(earlier_draft_, path_);
  fs::permissions(place(), fs::status(new_file_->target()).permissions());
  new_file_->rename_to_target();
}

void LayerWriter::require_last_row() {
  const GdalHandle<GDALClose> dataset(open_written(place(), plan_.driver, GDAL_OF_READONLY));
  OGRLayerH layer = dataset ? GDALDatasetGetLayer(dataset.get(), 0) : nullptr;
  bool is_whole = layer != nullptr;
  if (is_whole && rows_ > 0) {
    is_whole = OGR_L_SetNextByIndex(layer, rows_ - 1) == OGRERR_NONE &&
               GdalHandle<OGR_F_Destroy>(OGR_L_GetNextFeature(layer)) != nullptr;
  }
  if (is_whole && !gdal_.failed()) return;
  throw Error(fmt::format("cannot write {}: GDAL has not stored all {} rows", path_, rows_),
              "if the disk has room, write .gpkg; an old GDAL leaves out rows without geometry");
}

/// GDAL warns where it writes something other than it was given.
void LayerWriter::require(bool done) {
  gdal_.check(path_, plan_.failure_hint);
  for (const std::string& warning : gdal_.take_warnings()) {
    if (is_harmless(warning)) continue;
    throw Error("cannot write " + path_ + " as it should be: " + warning, "choose another format");
  }
  if (!done) throw Error("cannot write " + path_, plan_.failure_hint);
}

void LayerWriter::create_layer(const TableLayout& layout) {
  GdalHandle<OSRRelease> reference;
  if (plan_.geometry_type != wkbNone && !layout.crs.empty()) {
    reference.reset(OSRNewSpatialReference(crs_as_wkt(layout.crs).c_str()));
    require(reference != nullptr);
    OSRSetAxisMappingStrategy(reference.get(), OAMS_TRADITIONAL_GIS_ORDER);
  }
  CPLStringList options;
  for (const std::string& option : plan_.layer_options) options.AddString(option.c_str());
  layer_ = GDALDatasetCreateLayer(dataset_.get(), layout.role.c_str(), reference.get(),
                                  plan_.geometry_type, options.List());
  require(layer_ != nullptr);
  for (const LayerPlan::Field& planned : plan_.fields) {
    const GdalHandle<OGR_Fld_Destroy> field(OGR_Fld_Create(planned.name.c_str(), planned.type));
    if (planned.type == OFTInteger) OGR_Fld_SetSubType(field.get(), OFSTBoolean);
    OGR_Fld_SetWidth(field.get(), planned.width);
    OGR_Fld_SetPrecision(field.get(), planned.decimals);
    require(OGR_L_CreateField(layer_, field.get(), 0) == OGRERR_NONE);
  }
}

void LayerWriter::set_geometry(std::optional<Bytes> wkb) {
  OGRGeometryH geometry = nullptr;
  if (wkb) {
    require(OGR_G_CreateFromWkbEx(wkb->data(), nullptr, &geometry, wkb->size()) == OGRERR_NONE);
  }
  OGR_F_SetGeometryDirectly(feature_.get(), geometry);
}

void LayerWriter::set_field(int field, const Column& column, Bytes value) {
  if (column.type == Column::Type::real && std::isnan(load<double>(value.data()))) {
    OGR_F_SetFieldNull(feature_.get(), field);
  } else if (plan_.fields[field].type == OFTString) {
    OGR_F_SetFieldString(feature_.get(), field, values_.text(column, value).c_str());
  } else if (column.type == Column::Type::real) {
    OGR_F_SetFieldDouble(feature_.get(), field, load<double>(value.data()));
  } else if (column.type == Column::Type::decimal) {
    set_decimal(field, values_.decimal(column, load<Unscaled>(value.data())));
  } else if (column.type == Column::Type::binary) {
    OGR_F_SetFieldBinary(feature_.get(), field, static_cast<int>(value.size()), value.data());
  } else if (is_temporal(column.type)) {
    const int zone = column.type == Column::Type::time ? 100 : 0;  // UTC, or none stated.
    const CivilTime time = civil_time(load<std::int64_t>(value.data()));
    const int millisecond = (time.second * 1000) + (time.microsecond / 1000);
    OGR_F_SetFieldDateTimeEx(feature_.get(), field, time.year, time.month, time.day, time.hour,
                             time.minute, static_cast<float>(millisecond) / 1000, zone);
  } else {
    OGR_F_SetFieldInteger64(feature_.get(), field, load<std::int64_t>(value.data()));
  }
}

void LayerWriter::set_decimal(int field, std::variant<std::int64_t, double> number) {
  if (const auto* const whole = std::get_if<std::int64_t>(&number)) {
    OGR_F_SetFieldInteger64(feature_.get(), field, *whole);
  } else {
    OGR_F_SetFieldDouble(feature_.get(), field, std::get<double>(number));
  }
}

}  // namespace geoshard
