#include "io/formats/gdal/geopackage_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "core/quoting.hpp"
#include "geometry/well_known/wkb.hpp"
#include "io/formats/gis_format.hpp"

namespace geoshard {
namespace {

// The flags in a geometry's header.
constexpr std::uint8_t little_endian = 1;
constexpr std::uint8_t has_box = 2;
constexpr std::uint8_t is_empty = 16;

}  // namespace

GeoPackageRows::GeoPackageRows(const std::string& draft, const std::string& path,
                               const TableLayout& layout, std::uint64_t memory_bytes)
    : layer_(layout.role), columns_(layout.columns), values_(path, "GeoPackage"), database_(draft) {
  database_.go_by(path);
  // A failed file is thrown away, so a journal would only be one more file to clear up.
  database_.execute("PRAGMA journal_mode = OFF; BEGIN");
  set_triggers_aside();

  std::string shape_column;
  sqlite::Statement shapes(
      database_, "SELECT column_name, srs_id FROM gpkg_geometry_columns WHERE table_name = ?");
  if (shapes.with(std::string_view(layer_)).next_row()) {
    shape_column = shapes.text(0);
    srs_id_ = static_cast<std::int32_t>(shapes.integer(1));
    index_.emplace(database_, "rtree_" + layer_ + "_" + shape_column, memory_bytes);
  }
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const Column& column : columns_) {
    names.push_back(sql_name(is_geometry(column) ? shape_column : column.name));
  }
  insert_.emplace(database_, fmt::format("INSERT INTO {} ({}) VALUES ({})", sql_name(layer_),
                                         fmt::join(names, ", "),
                                         fmt::join(std::string(names.size(), '?'), ", ")));
}

void GeoPackageRows::set_triggers_aside() {
  const std::string of_layer = " FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?";
  triggers_ = select(database_, "SELECT sql" + of_layer, layer_);
  for (const std::string& name : select(database_, "SELECT name" + of_layer, layer_)) {
    database_.execute("DROP TRIGGER " + sql_name(name));
  }
}

void GeoPackageRows::add(Bytes record) {
  ++rows_;
  insert_->with();
  ByteReader reader(record);
  int position = 0;
  for (const Column& column : columns_) {
    ++position;
    const std::optional<Bytes> value = take_value(reader, column);
    if (!value) {
      insert_->bind(position, std::monostate());
    } else if (is_geometry(column)) {
      bind_shape(position, *value);
    } else {
      bind_value(position, column, *value);
    }
  }
  insert_->next_row();
}

void GeoPackageRows::bind_shape(int position, Bytes wkb) {
  const Box box = box_of_wkb(wkb);
  const bool is_boxed = !box.empty() && type_of_wkb(wkb) != GeometryType::point;
  blob_.assign("GP\0", 3);
  put<std::uint8_t>(blob_, little_endian | (is_boxed ? has_box : 0) | (box.empty() ? is_empty : 0));
  put(blob_, srs_id_);
  if (is_boxed) put(blob_, std::array{box.min_x, box.max_x, box.min_y, box.max_y});
  insert_->bind(position, sqlite::Blob{blob_.append(wkb)});
  if (box.empty() || !index_) return;
  extent_.expand(box);
  index_->add(rows_, box);
}

void GeoPackageRows::bind_value(int position, const Column& column, Bytes value) {
  const auto bind = [&](auto converted) { insert_->bind(position, converted); };
  if (column.type == Column::Type::real) {
    bind(load<double>(value.data()));  // SQLite takes NaN for null.
  } else if (column.type == Column::Type::decimal) {
    std::visit(bind, values_.decimal(column, load<Unscaled>(value.data())));
  } else if (column.type == Column::Type::binary) {
    bind(sqlite::Blob{value});
  } else if (is_temporal(column.type)) {
    bind(std::string_view(values_.iso_time(column, load<std::int64_t>(value.data()))));
  } else if (is_text(column.type)) {
    bind(std::string_view(values_.text(column, value)));
  } else {
    bind(load<std::int64_t>(value.data()));
  }
}

void GeoPackageRows::finish() {
  const std::string_view layer = layer_;
  if (index_) index_->finish();
  if (!extent_.empty()) {
    sqlite::Statement(
        database_,
        "UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ? WHERE table_name = ?")
        .run(extent_.min_x, extent_.min_y, extent_.max_x, extent_.max_y, layer);
  }
  sqlite::Statement(database_,
                    "UPDATE gpkg_ogr_contents SET feature_count = ? WHERE table_name = ?")
      .run(rows_, layer);
  for (const std::string& trigger : triggers_) database_.execute(trigger);
  database_.execute("COMMIT");
}

}  // namespace geoshard
