#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geometry/globe/crs.hpp"
#include "io/formats/geometry_field.hpp"
#include "io/read/columns/position_columns.hpp"
#include "io/read/positions/positions.hpp"
#include "io/read/read_table.hpp"

namespace geoshard {

/// The rows that are left out without being bad.
struct SkippedPositions {
  std::uint64_t no_position = 0;
  std::uint64_t at_zero_zero = 0;
  std::uint64_t not_visible = 0;
  std::uint64_t no_time = 0;
  std::uint64_t outside_bbox = 0;
};

/// Reads and checks the places in one file of positions.
class PlaceReader {
 public:
  /// Adds the columns that it reads to `requests`.
  PlaceReader(const TableSchema& schema, const InputOptions& input, const PositionRequest& request,
              const PositionColumns& columns, std::vector<ColumnRequest>& requests,
              SkippedPositions& skipped);

  const std::string& crs() const { return crs_; }

  /// The quick way through whole columns. A row is left to `read` unless its result `is_usual`.
  void convert(const Rows& rows, std::span<double> lons, std::span<double> lats) const;

  static bool is_usual(double lon, double lat, double latitude_limit) {
    return std::abs(lon) <= 180 && std::abs(lat) <= latitude_limit && (lon != 0 || lat != 0);
  }

  /// Counts the rows if they all lie outside `--bbox`.
  bool passes_over(const RowBlock& block, const TableSchema& schema,
                   const PositionColumns& columns);

  /// Nothing means that the row has been counted or rejected.
  std::optional<Point> read(const Rows& rows, std::size_t row);

  /// The same for a row that is a line. A vertex that is counted and left out is NaN. The result
  /// lasts until the next call.
  std::span<const Point> read_track(const Rows& rows, std::size_t row);

 private:
  /// The request for one coordinate, and for its hemisphere if a column holds that.
  struct Axis {
    std::size_t slot = 0;
    Hemisphere side;
    std::size_t side_slot = 0;
  };

  /// Movebank's verdict on a row.
  struct HidingMark {
    std::size_t slot = 0;
    bool hides_if = false;
  };

  void choose_crs(const TableSchema& schema, const InputOptions& input,
                  const PositionColumns& columns);
  bool is_hidden(const Rows& rows, std::size_t row) const;
  std::optional<double> coordinate(const ColumnValues& column, std::size_t row) const;
  std::optional<Point> coordinates_of(const Rows& rows, std::size_t row);
  std::optional<Point> with_signs(const Rows& rows, std::size_t row, Point place) const;
  std::optional<GeometryView> shape_of(const Rows& rows, std::size_t row);
  std::optional<Point> point_of(const Rows& rows, std::size_t row);
  bool is_zero_zero(Point place);

  enum class Verdict : std::uint8_t { kept, counted, rejected };
  Verdict bring_into_range(const Rows& rows, std::size_t row, Point& place);
  Verdict judge(const Rows& rows, std::size_t row, Point& place);

  const PositionRequest& request_;
  SkippedPositions& skipped_;
  std::optional<Box> bbox_;
  bool is_esri_;
  bool drops_zero_zero_;
  char decimal_mark_;
  bool is_181_a_longitude_ = false;

  std::string crs_;
  bool is_in_degrees_ = true;
  bool are_points_in_wgs84_ = false;
  std::unique_ptr<Reprojection> to_wgs84_;
  std::optional<GeometryField> geometry_field_;

  Axis lon_;  // Its slot is the geometry's, if that is read.
  Axis lat_;
  std::vector<HidingMark> marks_;
  std::vector<Point> track_;
};

/// Degrees from Esri's D.MMSSss.
std::optional<double> parse_packed_degrees(std::string_view text);

/// Whether a row of a column that was requested as numbers states no value.
bool is_null(const ColumnValues& column, std::size_t row);

}  // namespace geoshard
