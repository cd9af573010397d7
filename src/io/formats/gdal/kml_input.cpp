#include "io/formats/gdal/kml_input.hpp"

#include <fmt/format.h>
#include <gdal.h>
#include <ogr_api.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "core/text.hpp"
#include "geometry/globe/crs.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/held_whole.hpp"
#include "io/bytes/zip_parts.hpp"
#include "io/formats/gdal/gdal_checks.hpp"
#include "io/formats/gdal/gdal_drivers.hpp"
#include "io/formats/gdal/gdal_values.hpp"
#include "io/formats/gdal/xml_checks.hpp"
#include "io/formats/layer_choice.hpp"
#include "io/formats/row_collector.hpp"

namespace geoshard {
namespace {

/// These say only how a placemark is drawn.
constexpr auto style_fields = std::to_array<std::string_view>(
    {"altitudeMode", "tessellate", "extrude", "visibility", "drawOrder"});
constexpr auto time_fields = std::to_array<std::string_view>({"timestamp", "begin", "end"});

struct Placemark {
  std::size_t folder = 0;
  std::vector<std::pair<std::size_t, std::string>> fields;  ///< With their columns.
  std::string wkb;
};

/// Its columns are the fields that some placemark has, then the folder and the geometry. GDAL's
/// driver holds a document whole, so nothing is lost by keeping the rows in its place.
class KmlFile : public TableFile {
 public:
  explicit KmlFile(const FileToOpen& file) : options_(file.options) {
    schema_.path = file.source.name();
    schema_.crs = wgs84;
    const bool is_zip = head_of(file.source, 2) == "PK";
    if (is_zip) {
      load_parts(ZipParts(file.source, ".kmz"));
    } else {
      load([&] { return file.source.open(options_.encoding); }, !options_.encoding.empty(), 0);
    }
    if (placemarks_.empty() && has_network_links_) {
      throw Error(schema_.path + " holds only a NetworkLink, which is not followed",
                  "download the file that it links to, or export the data itself");
    }
    if (!options_.layer.empty()) keep_folder();
    schema_.format = fmt::format("{}, folders: {}", is_zip ? "KMZ" : "KML",
                                 options_.layer.empty() ? folders_.size() : 1);
    finish_columns();
  }

  const TableSchema& schema() const override { return schema_; }

  void read(const ByteRange& /*range*/, std::span<const ColumnRequest> columns, RowSink& sink,
            ReadExtent& extent) override {
    for (const ColumnRequest& request : columns) {
      const bool is_time = std::ranges::count(time_fields, schema_.columns[request.column]) > 0;
      if (is_time && !unreadable_time_.empty()) {
        throw Error(unreadable_time_, "KML's times are written as 2024-03-05T22:00:00Z");
      }
    }
    for (const std::string& remark : remarks_) sink.remark(remark);
    RowCollector rows(columns.size(), sink);
    for (const Placemark& placemark : placemarks_) {
      for (const ColumnRequest& request : columns) rows.add(field_of(placemark, request.column));
      rows.end_row(extent.lines++, {}, 0);
    }
    rows.flush();
  }

 private:
  /// GDAL would leave out a document's own placemarks if it links to another in the same zip.
  void load_parts(const ZipParts& zip) {
    std::vector<std::string> parts = zip.parts();
    std::erase_if(parts, [](const std::string& part) {
      // macOS adds a hidden twin of each file.
      return !lower_case(part).ends_with(".kml") ||
             std::filesystem::path(part).filename().string().starts_with('.');
    });
    if (parts.empty()) throw Error(schema_.path + ": the archive holds no .kml file");
    own_documents_ = parts;
    for (const std::string& part : parts) {
      load([&] { return zip.open(part); }, false, zip.bytes_on_disk());
    }
  }

  /// `zip_bytes` is 0 for a document that is a file of its own.
  void load(SealedText::Open open, bool is_recoded, std::uint64_t zip_bytes) {
    const std::string& path = schema_.path;
    SealedText text(std::move(open), ".kml", is_recoded);
    held_bytes_ += text.size([&](std::uint64_t bytes, std::uint64_t bytes_on_disk) {
      require_holdable(path, held_bytes_ + bytes, zip_bytes > 0 ? zip_bytes : bytes_on_disk,
                       "save it as GeoJSON or GeoPackage");
    });
    const XmlFindings found = check_xml(text, path);
    note_links(found.network_links);
    if (unreadable_time_.empty()) unreadable_time_ = found.unreadable_time;
    if (found.placemarks == 0 && found.is_kml) return;

    const GdalDrivers& drivers = GdalDrivers::of(".kml", path);
    GdalScope gdal(drivers.settings);
    const GdalHandle<GDALClose> dataset(drivers.open(text.gdal_name(), {}));
    gdal.check(path, damaged_file_hint);
    if (!dataset)
      throw Error(path + " is not of the format that its name suggests", damaged_file_hint);
    const std::size_t before = placemarks_.size();
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset.get()); ++i) {
      load_folder(GDALDatasetGetLayer(dataset.get(), i));
    }
    gdal.check(path, damaged_file_hint);
    if (placemarks_.size() - before != found.placemarks) {
      throw Error(fmt::format("{}: GDAL gives {} of its {} placemarks", path,
                              placemarks_.size() - before, found.placemarks),
                  "open it in Google Earth and save it again");
    }
    for (const std::string& warning : gdal.take_warnings()) {
      if (!is_harmless(warning)) remarks_.insert(path + ": GDAL: " + warning);
    }
  }

  void note_links(const std::set<std::string>& links) {
    for (const std::string& link : links) {
      if (std::ranges::count(own_documents_, link) > 0) continue;
      has_network_links_ = true;
      remarks_.insert(schema_.path + " has a NetworkLink, which is not followed");
    }
  }

  void load_folder(OGRLayerH layer) {
    const std::size_t folder = folders_.size();
    while (const GdalHandle<OGR_F_Destroy> feature{OGR_L_GetNextFeature(layer)}) {
      if (folders_.size() == folder) folders_.emplace_back(OGR_L_GetName(layer));
      Placemark& placemark = placemarks_.emplace_back(Placemark{folder});
      for (int field = 0; field < OGR_F_GetFieldCount(feature.get()); ++field) {
        if (OGR_F_IsFieldSetAndNotNull(feature.get(), field) == 0) continue;
        const std::string name = OGR_Fld_GetNameRef(OGR_F_GetFieldDefnRef(feature.get(), field));
        if (std::ranges::count(style_fields, name) > 0) continue;
        const auto [column, is_new] = columns_.emplace(lower_case(name), columns_.size());
        if (is_new) schema_.columns.push_back(name);
        append_field(placemark.fields.emplace_back(column->second, "").second, feature.get(),
                     field);
      }
      if (OGRGeometryH geometry = OGR_F_GetGeometryRef(feature.get())) {
        assign_wkb(placemark.wkb, geometry);
      }
    }
  }

  void keep_folder() {
    const std::size_t chosen = choose_layer(schema_.path, folders_, options_.layer, "folder");
    std::erase_if(placemarks_, [&](const Placemark& placemark) {
      return folders_[placemark.folder] != folders_[chosen];
    });
  }

  void finish_columns() {
    // A name is no id among timed fixes, nor beside data that may hold a better one.
    const bool has_only_labels = std::ranges::all_of(columns_, [](const auto& column) {
      return column.first == "name" || column.first == "description";
    });
    if (has_only_labels && columns_.contains("name")) schema_.id_column = columns_["name"];
    for (const std::string name : {"folder", "geometry"}) {
      schema_.columns.push_back(columns_.contains(name) ? "kml." + name : name);
    }
    schema_.geometry_column = schema_.columns.size() - 1;
    schema_.types.resize(columns_.size());  // Most data in KML is text, so the values tell.
    schema_.types.insert(schema_.types.end(), {ColumnType(), ColumnType{ValueType::binary}});
    SampleCollector sample(schema_);
    for (std::size_t i = 0; i < placemarks_.size() && !sample.full(); ++i) {
      std::vector<std::string> row(schema_.columns.size());
      for (std::size_t column = 0; column < row.size(); ++column) {
        row[column] = field_of(placemarks_[i], column);
      }
      sample.add(std::move(row));
    }
  }

  std::string_view field_of(const Placemark& placemark, std::size_t column) const {
    if (column == columns_.size()) return folders_[placemark.folder];
    if (column == schema_.geometry_column) return placemark.wkb;
    for (const auto& [place, text] : placemark.fields) {
      if (place == column) return text;
    }
    return {};
  }

  InputOptions options_;
  TableSchema schema_;
  std::map<std::string, std::size_t> columns_;  ///< Those of the fields, by name in lower case.
  std::vector<std::string> folders_;
  std::vector<Placemark> placemarks_;
  std::vector<std::string> own_documents_;
  std::set<std::string> remarks_;
  std::string unreadable_time_;
  std::uint64_t held_bytes_ = 0;
  bool has_network_links_ = false;
};

}  // namespace

std::unique_ptr<TableFile> open_kml(const FileToOpen& file) {
  return std::make_unique<KmlFile>(file);
}

}  // namespace geoshard
