#include "io/formats/gdal/shapefile_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "core/numbers/quantity.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/formats/gdal/dbf_fields.hpp"
#include "io/formats/shapefile_names.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_columns = 255;
constexpr std::uint64_t most_file_bytes = INT32_MAX;
const char* const other_formats = "write .gpkg, .fgb or .parquet";
const char* const smaller_files = "write .gpkg, .fgb or .parquet, or --parts on more ranks";

/// The files that GDAL makes beside the .shp. They must be known before it starts, so that an error
/// or an interrupt removes them.
class SideFiles {
 protected:
  SideFiles(const Draft& shp, bool has_crs) {
    for (const std::string ending : {".shx", ".dbf", ".cpg", ".prj"}) {
      if (ending == ".prj" && !has_crs) continue;
      drafts_.push_back(std::make_unique<Draft>(shp.path() + ending,
                                                fs::path(shp.target()).replace_extension(ending)));
    }
  }

  Drafts drafts_;
};

class ShapefileWriter : private SideFiles, public LayerWriter {
 public:
  ShapefileWriter(OutputFile& file, const FilePart& part, const TableLayout& layout, LayerPlan plan)
      : SideFiles(file.draft(), !layout.crs.empty()),
        LayerWriter(file, part, layout, std::move(plan)),
        permissions_(fs::status(file.draft().path()).permissions()) {}

  Drafts take_side_files() override { return std::move(drafts_); }

 private:
  void check_closed_file() override {
    require_last_row();
    for (const auto& draft : drafts_) {
      if (!fs::exists(draft->path()) || fs::is_empty(draft->path())) {
        throw Error("cannot write " + draft->target(), other_formats);
      }
      sync_file(draft->path(), draft->target());
      fs::permissions(draft->path(), permissions_);
    }
  }

  fs::perms permissions_;
};

class ShapefileFormat : public LayerFormat {
 public:
  ShapefileFormat(const TableLayout& table, const WriterOptions& options)
      : LayerFormat(table, options) {
    std::ranges::copy_if(table.columns, std::back_inserter(attributes_), std::not_fn(is_geometry));
    if (attributes_.size() > most_columns) {
      throw UsageError(fmt::format("a Shapefile has at most {} columns, and the {} would have {}",
                                   most_columns, table.role, attributes_.size()),
                       std::string("keep fewer, or ") + other_formats);
    }
    findings.rooms.resize(attributes_.size());
  }

  void require_room(const std::string& path) const override {
    if (lower_case(path).ends_with(".shp")) return;
    throw UsageError("a Shapefile is several files, so it cannot be written to " + excerpt(path),
                     "give a name that ends in .shp");
  }

  void encode(std::span<const Value> row, std::string& record) override {
    const std::size_t start = record.size();
    BinaryFormat::encode(row, record);
    ByteReader reader(Bytes(record).substr(start));
    auto room = findings.rooms.begin();
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Column& column = layout().columns[i];
      const std::optional<Bytes> value = take_value(reader, column);
      if (is_geometry(column)) {
        if (value) findings.points += std::get<GeometryView>(row[i]).points().size();
        continue;
      }
      if (value) make_room(*room, column, *value);
      if (value && is_text(column.type) &&
          (value->empty() || value->front() == ' ' || value->back() == ' ')) {
        ++findings.trimmed_texts;
      }
      ++room;
    }
  }

  std::unique_ptr<RecordWriter> writer(OutputFile& file, const FilePart& part) override {
    require_room(file.path());
    LayerPlan plan = usual_plan("ESRI Shapefile", "Shapefile", ".shp");
    plan.geometry_type = shape_type(file.path());
    plan.fields = fields();
    plan.layer_options = {"ENCODING=UTF-8", "2GB_LIMIT=YES"};
    plan.failure_hint = std::string("unless the disk is full, ") + smaller_files;
    require_room_for_values(file.path(), part, plan.fields);
    return in_one_type(std::make_unique<ShapefileWriter>(file, part, layout(), std::move(plan)));
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> renamed;
    std::vector<std::string> as_text;
    const std::vector<LayerPlan::Field> written = fields();
    for (std::size_t i = 0; i < written.size(); ++i) {
      const std::string& name = attributes_[i].name;
      if (written[i].name != name) renamed.push_back(name + " is " + written[i].name);
      const OGRFieldType wanted = field_for(attributes_[i]).type;
      if (written[i].type != wanted && (wanted == OFTInteger64 || wanted == OFTReal)) {
        as_text.push_back(written[i].name);
      }
    }
    std::vector<std::string> all;
    if (!renamed.empty()) {
      all.push_back(fmt::format("a Shapefile's names have 10 bytes, so in the {} output {}",
                                layout().role, fmt::join(renamed, ", ")));
    }
    if (!as_text.empty()) {
      all.push_back(
          fmt::format("a Shapefile's numbers have too few digits, so the {} output has as text: {}",
                      layout().role, fmt::join(as_text, ", ")));
    }
    return all;
  }

 private:
  std::vector<LayerPlan::Field> fields() const {
    std::vector<std::string> names(attributes_.size());
    std::ranges::transform(attributes_, names.begin(), &Column::name);
    names = shapefile_column_names(names);
    std::vector<LayerPlan::Field> all;
    for (std::size_t i = 0; i < names.size(); ++i) {
      all.push_back(dbf_field(attributes_[i], findings.rooms[i]));
      all.back().name = names[i];
    }
    return all;
  }

  /// A table without shapes has a null point in each row, as GDAL would otherwise write no .shp.
  OGRwkbGeometryType shape_type(const std::string& path) const {
    const std::vector<GeometryType> types = geometry_types();
    if (types.empty()) return wkbPoint;
    if (types.size() == 1 && types[0] != GeometryType::collection) {
      return static_cast<OGRwkbGeometryType>(types[0]);
    }
    std::vector<std::string_view> names(types.size());
    std::ranges::transform(types, names.begin(), geojson_name);
    throw Error(fmt::format("{}: a Shapefile holds either points, lines or polygons, and the {} "
                            "output has {}",
                            path, layout().role, fmt::join(names, ", ")),
                other_formats);
  }

  /// Refuses before writing what is sure not to fit. GDAL holds the files to the exact limit.
  void require_room_for_values(const std::string& path, const FilePart& part,
                               std::span<const LayerPlan::Field> written) const {
    std::uint64_t row_bytes = 1;
    for (std::size_t i = 0; i < written.size(); ++i) {
      row_bytes += written[i].width;
      if (std::cmp_less_equal(written[i].width, most_dbf_text_bytes)) continue;
      throw Error(
          fmt::format("{}: a Shapefile's texts have at most {} bytes, and the column {} "
                      "has one of {}",
                      path, most_dbf_text_bytes, excerpt(attributes_[i].name), written[i].width),
          std::string("leave the column out, or ") + other_formats);
    }
    const std::uint64_t points = part.is_first && part.is_last ? findings.points : 0;
    for (const auto& [ending, bytes] :
         {std::pair{".dbf", part.rows * row_bytes}, {".shp", points * sizeof(Point)}}) {
      if (bytes <= most_file_bytes) continue;
      throw Error(fmt::format("{}: a Shapefile's {} may have 2 GiB, and this one would need {}",
                              path, ending, format_size(static_cast<double>(bytes))),
                  smaller_files);
    }
  }

  std::vector<Column> attributes_;
};

}  // namespace

std::unique_ptr<TableFormat> make_shapefile_format(const TableLayout& layout,
                                                   const WriterOptions& options) {
  return std::make_unique<ShapefileFormat>(layout, options);
}

}  // namespace geoshard
