#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/formats/table_format.hpp"
#include "jobs/hexbin/grid.hpp"

namespace geoshard::web {

/// The shapes of a job's table whose format holds none: its columns spell them.
class ImpliedShape {
 public:
  /// Nothing unless the columns are those of such a table.
  static std::optional<ImpliedShape> of(std::span<const Column> columns, bool takes_points);

  /// Its values are text. No value if they spell no shape.
  Value in(std::span<const Value> row);

 private:
  enum class Kind : std::uint8_t { hexagon, line, box, point };

  ImpliedShape(Kind kind, std::vector<std::size_t> columns)
      : kind_(kind), columns_(std::move(columns)) {}

  Value hexagon(std::string_view code);

  Kind kind_;
  std::vector<std::size_t> columns_;
  std::unique_ptr<hexbin::Grid> grid_;
  std::vector<Point> points_;
  GeometryBuilder builder_;
};

}  // namespace geoshard::web
