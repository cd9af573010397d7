#pragma once

#include <optional>
#include <string>
#include <vector>

#include "geometry/well_known/wkb.hpp"
#include "io/formats/geometry_field.hpp"
#include "io/read/features/feature_layout.hpp"
#include "io/read/read_table.hpp"

namespace geoshard {

/// Makes the shapes of one file's rows, from a geometry column or from two of coordinates.
class ShapeReader {
 public:
  /// With `overrides`, a system that a row states is ignored.
  ShapeReader(const TableSchema& schema, const FeatureLayout& layout, const std::string& wanted_crs,
              bool overrides, const ShapeRules& rules);

  /// What must come first among the columns of the rows.
  static std::vector<ColumnRequest> columns_for(const FeatureLayout& layout);

  /// Empty for a null. The view lasts until the next call. Throws an Error that names the cause but
  /// not the row.
  GeometryView read(const Rows& rows, std::size_t row) {
    if (!field_) return read_point(rows, row);
    const std::string_view field = rows.column(0).text[row];
    Point point;
    if (read_plain_wkb_point(field, point)) return field_->read(point);
    const std::optional<GeometryView> shape = field_->read(field);
    return shape ? *shape : nothing();
  }

  /// Of the latest shape.
  Mendings mendings() const { return field_ ? field_->mendings() : Mendings(); }

 private:
  GeometryView nothing() {
    builder_.clear();
    return builder_.finish(GeometryType::point);
  }
  GeometryView read_point(const Rows& rows, std::size_t row);
  Point with_signs(Point point, const Rows& rows, std::size_t row) const;
  double coordinate(const ColumnValues& column, std::size_t row) const;

  std::optional<GeometryField> field_;
  std::optional<Conversion> conversion_;
  CoordinateColumns coordinates_;
  bool has_hemispheres_ = false;
  bool in_degrees_ = false;
  bool is_ais_ = false;
  char decimal_mark_;
  GeometryBuilder builder_;
};

}  // namespace geoshard
