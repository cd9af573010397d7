#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "geometry/globe/crs.hpp"
#include "io/formats/table_format.hpp"

namespace geoshard {

inline bool is_geometry(const Column& column) {
  return column.type == Column::Type::geometry || column.type == Column::Type::written_geometry;
}

inline bool is_number(const Column& column) {
  return column.type == Column::Type::integer || column.type == Column::Type::real ||
         column.type == Column::Type::boolean || is_temporal(column.type);
}

/// A job may hand a whole number to a column of reals.
inline double real_of(const Value& value) {
  const auto* const whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

/// A format with typed columns and geometry, whose readers insist on UTF-8.
class GisFormat : public TableFormat {
 public:
  /// `fixed_crs` is for a format that has a system of its own.
  explicit GisFormat(TableLayout layout, const std::string& fixed_crs = {});

  bool holds_geometry() const override { return true; }

 protected:
  const TableLayout& layout() const { return layout_; }

  /// Replaces what is not UTF-8, which the job will warn of. The result lasts until the next call.
  std::string_view valid_text(const Value& value);

  /// The shape to write: in the format's system, and cut at the antimeridian. It lasts until the
  /// next call.
  GeometryView written_shape(GeometryView geometry);

  // The next two hold once the rows have ended.

  /// Those of all rows as they are written.
  std::vector<GeometryType> geometry_types() const;

  /// Whether a single shape is written as a multi-shape, to give the layer one type.
  bool is_promoted(GeometryType type) const;

 private:
  bool in_degrees_;
  std::unique_ptr<Reprojection> reprojection_;
  GeometryBuilder builder_;
  TableLayout layout_;
  std::string repaired_;
};

/// A format that a library writes. A record holds, per column, a byte that tells whether there is a
/// value, and then the number, or the text, bytes or WKB after their size.
class BinaryFormat : public GisFormat {
 public:
  BinaryFormat(TableLayout layout, const WriterOptions& options)
      : GisFormat(std::move(layout)), options_(options) {}

  void encode(std::span<const Value> row, std::string& record) override;

 protected:
  const WriterOptions& options() const { return options_; }

  /// Hands `writer` the records with their shapes in the layer's one type.
  std::unique_ptr<RecordWriter> in_one_type(std::unique_ptr<RecordWriter> writer) const;

 private:
  class Promoter;

  WriterOptions options_;
  std::string wkb_;
};

/// The next value of a BinaryFormat's record.
inline std::optional<Bytes> take_value(ByteReader& record, const Column& column) {
  if (!record.get<bool>()) return std::nullopt;
  return is_number(column) ? record.take(sizeof(std::int64_t)) : record.sized();
}

/// Appends what `take_value` gave, other than geometry, as text that loses nothing.
void append_taken_value(std::string& out, const Column& column, Bytes value);

/// For a column that a format adds. It differs from the others in any letter case.
std::string unused_name(std::string name, const TableLayout& layout);

/// As GeoJSON and GeoParquet spell it.
std::string_view geojson_name(GeometryType type);

}  // namespace geoshard
