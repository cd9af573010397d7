#include "io/formats/gdal/gdal_input.hpp"

#include <cpl_string.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gdal.h>
#include <ogr_api.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "core/codec.hpp"
#include "core/numbers/number.hpp"
#include "core/system/io_counts.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "geometry/globe/crs.hpp"
#include "geometry/well_known/loose_rings.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/byte_stream.hpp"
#include "io/bytes/held_whole.hpp"
#include "io/formats/gdal/gdal.hpp"
#include "io/formats/gdal/gdal_checks.hpp"
#include "io/formats/gdal/gdal_drivers.hpp"
#include "io/formats/gdal/gdal_layers.hpp"
#include "io/formats/gdal/gdal_values.hpp"
#include "io/formats/gdal/geopackage_checks.hpp"
#include "io/formats/gdal/kml_input.hpp"
#include "io/formats/gdal/xml_checks.hpp"
#include "io/formats/row_collector.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;
using OgrFeature = GdalHandle<OGR_F_Destroy>;

/// Leaves out the folder where the input has only one, so that ids do not depend on where it lies.
std::string name_in_ids(const std::string& path, const InputOptions& options) {
  const fs::path folder = fs::path(path).parent_path();
  const auto in_folder = [&](const fs::path& given) {
    return given.parent_path() == folder || given == folder;
  };
  return std::ranges::all_of(options.paths, in_folder) ? fs::path(path).filename().string() : path;
}

/// Its columns are the layer's fields, then any of: feature number, GPX track, geometry.
class GdalFile : public TableFile {
 public:
  explicit GdalFile(const FileToOpen& file)
      : source_(file.source), ending_(file.ending), place_(source_.path_on_disk(ending_)) {
    const std::string& path = file.source.name();
    const InputOptions& options = file.options;
    schema_.path = path;
    std::string layer = options.layer;
    locate(layer, options.encoding);
    GdalScope gdal(drivers_->settings);
    open(options.encoding, gdal);
    if (driver_ == "GPX" && layer.empty()) layer = "track_points";
    layer_ = pick_layer(dataset_.get(), path, layer);
    list_columns(options);
    schema_.crs = crs_of_layer(layer_);
    if (driver_ == "TopoJSON" && schema_.crs.empty()) {
      schema_.crs = options.crs.empty() ? wgs84 : options.crs;  // As in GeoJSON.
    }
    lacks_crs_ = schema_.crs.empty() && options.crs.empty();
    schema_.format = fmt::format("{}, layer {}", driver_ == "GPKG" ? "GeoPackage" : driver_,
                                 OGR_L_GetName(layer_));
    schema_.times_in_utc = driver_ == "GPX";
    if (is_shapefile()) check_shapefile();
    may_lose_holes_ = is_shapefile() && options.long_edges != "straight";
    file.layout.empty() ? take_sample(gdal) : void(schema_ = decoded<TableSchema>(file.layout));
    remarks_.merge(as_remarks(gdal.take_warnings()));
    if (driver_ == "GPX" && options.layer.empty() && schema_.sample.empty()) {
      throw Error(path + " has no track points", "try --layer waypoints or --layer route_points");
    }
  }

  const TableSchema& schema() const override { return schema_; }
  std::string layout() const override { return encoded(schema_); }

  void read(const ByteRange& range, std::span<const ColumnRequest> columns, RowSink& sink,
            ReadExtent& extent) override {
    if (is_zip()) require_sound_archive(place_);
    if (driver_ == "GML") check_gml();
    GdalScope gdal(drivers_->settings);
    const std::uint64_t file_bytes = fs::is_directory(place_) ? 0 : fs::file_size(place_);
    const std::uint64_t count = count_features();
    const std::uint64_t first =
        range.is_whole() ? 0 : records_before(range.begin, file_bytes, count);
    const std::uint64_t end =
        range.is_whole() ? UINT64_MAX : records_before(range.end, file_bytes, count);
    if (range.begin == 0) {
      for (const std::string& remark : remarks_) sink.remark(remark);
    }
    if (first == end) return;
    io_counts().read_bytes += std::min(range.end, file_bytes) - range.begin;
    if (driver_ == "GPKG") {
      mistyped_ = find_mistyped_numbers(dataset_.get(), layer_, columns, first,
                                        std::min(end, count) - first);
    }
    ignore_all_but(columns);
    OGR_L_ResetReading(layer_);
    if (first > 0) OGR_L_SetNextByIndex(layer_, static_cast<GIntBig>(first));

    RowCollector rows(columns.size(), sink);
    for (; first + extent.lines < end; ++extent.lines) {
      if (is_shapefile()) CPLClearRecodeWarningFlags();  // GDAL gives that warning only once.
      const OgrFeature feature(OGR_L_GetNextFeature(layer_));
      if (!feature || gdal.failed()) break;
      // A Shapefile passes over deleted records, which keep their numbers.
      if (is_shapefile()) extent.lines = OGR_F_GetFID(feature.get()) - first;
      if (first + extent.lines >= end) break;
      try {
        add_fields(rows, feature.get(), columns, gdal.take_warnings(), sink);
      } catch (const Error& error) {
        // GDAL parses GPX far ahead, so that its warning may be about any row.
        if (driver_ == "GPX") throw Error(schema_.path + ": " + error.what(), error.hint());
        rows.malformed(extent.lines, {}, error.what(), error.hint());
        continue;
      }
      const std::uint64_t done = first + extent.lines;
      rows.end_row(extent.lines, {}, count > 0 ? records_before(done, count, file_bytes) : 0);
    }
    rows.flush();
    gdal.check(schema_.path, damaged_file_hint);
    if (driver_ != "GPX" && !is_shapefile() && first + extent.lines != std::min(end, count) &&
        (count > 0 || driver_ == "GPKG")) {
      throw Error(
          fmt::format("{} gives {} of its {} features", schema_.path, first + extent.lines, count),
          damaged_file_hint);
    }
    if (!range.is_whole()) extent.lines = end - first;
  }

 private:
  bool is_shapefile() const { return driver_ == "ESRI Shapefile"; }
  bool is_zip() const { return ending_ == ".zip"; }

  std::set<std::string> as_remarks(const std::vector<std::string>& warnings) const {
    std::set<std::string> remarks;
    for (const std::string& warning : warnings) remarks.insert(schema_.path + ": GDAL: " + warning);
    return remarks;
  }

  void check_shapefile() {
    shapefile_.emplace(schema_.path, name_, OGR_L_GetFeatureCount(layer_, 1));
    if (!shapefile_->has_attributes()) {
      remarks_.insert(schema_.path + " has no .dbf beside it, and so no ids or other columns");
    }
    if (shapefile_->has_prj() && schema_.crs.empty()) {
      remarks_.insert(schema_.path + ": its .prj states no coordinate system that GDAL knows");
    }
  }

  void check_gml() {
    const std::string& path = schema_.path;
    XmlFindings found = check_xml(*text_file_, path);
    if (found.has_linked_geometry) {
      throw Error(path + ": parts of its geometries are links (xlink:href), which are not followed",
                  "resolve them: ogr2ogr --config GML_SKIP_RESOLVE_ELEMS NONE FILE.gpkg FILE.gml");
    }
    if (lacks_crs_ && schema_.geometry_column && !found.systems.empty()) {
      throw Error(fmt::format("{}: GDAL finds no one coordinate system in the srsName {}", path,
                              excerpt(fmt::to_string(fmt::join(found.systems, ", ")))),
                  "if all its geometries are in one system, name it with --crs");
    }
    if (const auto& names = found.geometries[OGR_L_GetName(layer_)]; names.size() > 1) {
      remarks_.insert(
          fmt::format("{}: its features have the geometries {}, of which GDAL gives one", path,
                      fmt::join(names, ", ")));
    }
  }

  /// Counts where the file's own note may be stale and nothing else has checked it. Zero may also
  /// mean unknown.
  std::uint64_t count_features() const {
    if (driver_ == "GPKG") return count_geopackage_rows(dataset_.get(), layer_);
    if (driver_ == "FlatGeobuf" && OGR_L_TestCapability(layer_, OLCFastSpatialFilter) == 0) {
      return count_flatgeobuf_features(name_);
    }
    return std::max<std::int64_t>(OGR_L_GetFeatureCount(layer_, 0), 0);
  }

  /// Finds the name and the drivers under which GDAL gets the file.
  void locate(std::string& layer, const std::string& encoding) {
    name_ = fs::absolute(place_).string();
    while (name_.ends_with('/')) name_.pop_back();
    // GDAL would take it for a remote or virtual file.
    if (name_.starts_with("/vsi")) name_ = "/." + name_;
    if (is_zip()) {
      const GdalScope quiet;
      name_ = file_in_zip(place_, layer);
    }
    drivers_ = &GdalDrivers::of(is_zip() ? extension_of(name_) : ending_, schema_.path);
    if (!drivers_->reads_text) return;
    text_file_.emplace([this, encoding] { return ByteSource(place_).open(encoding); }, ending_,
                       !encoding.empty());
    name_ = text_file_->gdal_name();
    text_file_->size([this](std::uint64_t bytes, std::uint64_t bytes_on_disk) {
      if (ending_ != ".topojson") return;
      require_holdable(schema_.path, bytes, bytes_on_disk, "save it as GeoJSON or GeoPackage");
    });
  }

  void open(const std::string& encoding, const GdalScope& gdal) {
    const std::string& path = schema_.path;
    dataset_.reset(drivers_->open(name_, encoding));
    if (!dataset_) {
      gdal.check(path, ending_ == ".shp"
                           ? "a Shapefile needs its .shx and .dbf beside it, and all of them whole"
                           : damaged_file_hint);
      throw Error(path + " is not of the format that its name suggests", damaged_file_hint);
    }
    driver_ = GDALGetDriverShortName(GDALGetDatasetDriver(dataset_.get()));
  }

  void list_columns(const InputOptions& options) {
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer_);
    for (int field = 0; field < OGR_FD_GetFieldCount(definition); ++field) {
      OGRFieldDefnH about = OGR_FD_GetFieldDefn(definition, field);
      schema_.columns.emplace_back(OGR_Fld_GetNameRef(about));
      types_.push_back(OGR_Fld_GetType(about));
      schema_.types.push_back(driver_ == "GML" ? std::nullopt : type_of_field(about));
    }
    const auto add_column = [&](const std::string& name, ValueType type) {
      schema_.columns.push_back(name);
      schema_.types.emplace_back(ColumnType{type});
      return schema_.columns.size() - 1;
    };
    if (*OGR_L_GetFIDColumn(layer_) != 0)
      add_column(OGR_L_GetFIDColumn(layer_), ValueType::integer);
    const auto is_like_id = [](const std::string& name) {
      return lower_case(name).ends_with("id");
    };
    if (std::ranges::count_if(schema_.columns, is_like_id) == 1 && schema_.columns[0] == "gml_id") {
      schema_.id_column = 0;
    }
    if (driver_ == "GPX") {
      track_field_ = std::max(OGR_FD_GetFieldIndex(definition, "track_fid"),
                              OGR_FD_GetFieldIndex(definition, "route_fid"));
      track_prefix_ = name_in_ids(schema_.path, options) + "#";
      schema_.id_column = add_column("track", ValueType::text);
    }
    if (OGR_L_GetGeomType(layer_) != wkbNone) {
      const std::string name = OGR_L_GetGeometryColumn(layer_);
      schema_.geometry_column = add_column(name.empty() ? "geometry" : name, ValueType::binary);
    }
  }

  void take_sample(const GdalScope& gdal) {
    for (SampleCollector sample(schema_); !sample.full();) {
      const OgrFeature feature(OGR_L_GetNextFeature(layer_));
      gdal.check(schema_.path, damaged_file_hint);
      if (!feature) return;
      std::vector<std::string> row(schema_.columns.size());
      for (std::size_t i = 0; i < row.size(); ++i) row[i] = field_of(feature.get(), i);
      sample.add(std::move(row));
    }
  }

  void ignore_all_but(std::span<const ColumnRequest> columns) {
    std::vector<const char*> ignored;
    for (std::size_t field = 0; field < types_.size(); ++field) {
      if (std::ranges::count(columns, field, &ColumnRequest::column) == 0) {
        ignored.push_back(schema_.columns[field].c_str());
      }
    }
    ignored.push_back(nullptr);
    if (driver_ != "GPX") OGR_L_SetIgnoredFields(layer_, ignored.data());
  }

  /// Throws if GDAL did not read the row as it stands in the file.
  void add_fields(RowCollector& rows, OGRFeatureH feature, std::span<const ColumnRequest> columns,
                  const std::vector<std::string>& warnings, RowSink& sink) {
    for (const ColumnRequest& request : columns) {
      const std::string_view field = field_of(feature, request.column);
      rows.add(field);
      if (request.column >= types_.size()) continue;
      if (!is_utf8(field))
        throw Error("the text is not UTF-8", "name its encoding with --encoding");
      if (OGR_F_IsFieldSet(feature, static_cast<int>(request.column)) != 0) continue;
      if (driver_ == "GPX" && types_[request.column] == OFTDateTime &&
          !std::exchange(has_checked_times_, true)) {
        require_readable_gpx_times(place_);
      }
      // A null would be set. GDAL warns of the first such value only.
      if (driver_ == "GPKG") {
        throw Error("GDAL cannot read the value of " + excerpt(schema_.columns[request.column]),
                    "a GeoPackage's times are written as 2024-03-05T22:00:00Z");
      }
    }
    for (const std::string& warning : warnings) {
      if (!is_harmless(warning)) {
        const bool is_about_text = warning.find("converted correctly") != std::string::npos;
        throw Error("GDAL: " + warning, is_about_text ? "name the encoding with --encoding" : "");
      }
    }
    for (const std::string& remark : as_remarks(warnings)) {
      if (!remarks_.contains(remark)) sink.remark(remark);
    }
  }

  /// Lasts until the next call.
  std::string_view field_of(OGRFeatureH feature, std::size_t column) {
    text_.clear();
    if (column < types_.size()) {
      if (OGR_F_IsFieldSetAndNotNull(feature, static_cast<int>(column)) == 0) return {};
      append_attribute(feature, static_cast<int>(column));
    } else if (column == schema_.geometry_column) {
      OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
      if (geometry == nullptr) return {};
      put_geometry(geometry);
    } else {
      text_ = track_prefix_;
      append_integer(text_, track_field_ < 0 ? OGR_F_GetFID(feature)
                                             : OGR_F_GetFieldAsInteger64(feature, track_field_));
    }
    return text_;
  }

  void put_geometry(OGRGeometryH geometry) {
    assign_wkb(text_, geometry);
    if (!may_lose_holes_ || wkbFlatten(OGR_G_GetGeometryType(geometry)) != wkbMultiPolygon) return;
    OGREnvelope box;
    OGR_G_GetEnvelope(geometry, &box);
    if (box.MaxX - box.MinX <= 180 || box.MinX < -180 || box.MaxX > 180) return;
    try {
      restore_holes_across_antimeridian(text_);
    } catch (const Error&) {
      return;  // The job rejects the row when it reads the geometry.
    }
  }

  void append_attribute(OGRFeatureH feature, int field) {
    if (const auto found = mistyped_.find({OGR_F_GetFID(feature), field});
        found != mistyped_.end()) {
      text_ = found->second;
    } else if (shapefile_ && types_[field] == OFTReal &&
               std::abs(OGR_F_GetFieldAsDouble(feature, field)) >= 0x1p53) {
      text_ = shapefile_->digits(OGR_F_GetFID(feature), field);
    } else {
      append_field(text_, feature, field);
    }
  }

  ByteSource source_;
  std::string ending_;
  std::string place_;  ///< On disk, where a pipe is saved.
  TableSchema schema_;
  const GdalDrivers* drivers_ = nullptr;
  std::optional<SealedText> text_file_;
  GdalHandle<GDALClose> dataset_;
  std::string name_;  ///< GDAL's, which may lead into an archive.
  std::string driver_;
  std::optional<ShapefileParts> shapefile_;
  std::set<std::string> remarks_;
  MistypedValues mistyped_;
  OGRLayerH layer_ = nullptr;
  std::vector<OGRFieldType> types_;
  bool lacks_crs_ = false;
  bool may_lose_holes_ = false;
  bool has_checked_times_ = false;
  int track_field_ = -1;
  std::string track_prefix_;
  std::string text_;
};

}  // namespace

std::unique_ptr<TableFile> open_with_gdal(const FileToOpen& file) {
  if (file.ending == ".kml" || file.ending == ".kmz") return open_kml(file);
  return std::make_unique<GdalFile>(file);
}

}  // namespace geoshard
