#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/column_type.hpp"
#include "geometry/geometry.hpp"
#include "io/formats/record_writer.hpp"

namespace geoshard {

struct Column {
  using Type = ValueType;

  std::string name;
  Type type = Type::text;
  /// Of a decimal, or of a real in text formats, where -1 is the fewest that read back exactly.
  int decimals = -1;
  int digits = 0;  ///< Of a decimal.
};

/// For times that a job interpolates, whose microseconds a format may drop without a warning.
inline Column estimated_time(std::string name) { return {std::move(name), ValueType::time, 3}; }
inline bool is_estimated_time(const Column& column) { return column.decimals == 3; }

struct TableLayout {
  std::string role;  ///< Names the output in the summary, and the layer in a GeoPackage.
  std::vector<Column> columns;
  std::string crs;                    ///< Of the geometry column.
  bool follows_format_option = true;  ///< If not, the extension alone picks the format.

  /// The role of the output that this table is one of the layers of. In a GeoPackage they replace
  /// all layers of that output's earlier run.
  std::string layer_of;

  /// The rows come by rising key, on each rank and from rank to rank.
  bool is_in_order = false;
};

/// The first alternative is "no value". A boolean is 0 or 1, and a decimal the bytes of an
/// Unscaled.
using Value = std::variant<std::monostate, std::int64_t, double, std::string_view, GeometryView>;

/// What the values of a column need in a format of fixed widths.
struct ColumnRoom {
  std::uint32_t text_bytes = 0;
  std::uint32_t whole_digits = 0;  ///< With the sign.
  std::uint32_t decimals = 0;
};

/// What a format has met in the rows.
struct RowFindings {
  std::uint32_t geometry_types = 0;  ///< A bit for each.
  bool has_coordinates_beyond_degrees = false;
  std::uint64_t repaired_texts = 0;
  std::uint64_t escaped_formulas = 0;
  std::uint64_t coarsened_times = 0;

  // Only a Shapefile notes these.
  std::uint64_t trimmed_texts = 0;
  std::uint64_t points = 0;
  std::vector<ColumnRoom> rooms;
};

struct WriterOptions {
  bool verbatim = false;
  bool is_stream = false;  ///< Nobody can seek in what is written.
  std::uint64_t memory_bytes = 0;
};

/// An output format. Rows are encoded by one object, and may be written by another.
class TableFormat {
 public:
  virtual ~TableFormat() = default;

  /// Whether a column of Type::geometry is written.
  virtual bool holds_geometry() const = 0;

  /// Throws if what is at the path cannot take the table.
  virtual void require_room(const std::string& /*path*/) const {}

  virtual void encode(std::span<const Value> row, std::string& record) = 0;

  // For the next two, the findings must have the geometry types, points and rooms of all rows.

  virtual std::unique_ptr<RecordWriter> writer(OutputFile& file, const FilePart& part) = 0;

  /// Of columns that are written otherwise than the layout has them.
  virtual std::vector<std::string> warnings() const { return {}; }

  RowFindings findings;
};

/// Appends a boolean, an integer, a decimal, a date, a time or binary data as text formats have it.
void append_as_text(std::string& out, const Column& column, const Value& value);

}  // namespace geoshard
