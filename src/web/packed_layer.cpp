#include "web/packed_layer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/numbers/number.hpp"
#include "core/utf8.hpp"
#include "web/page.hpp"

namespace geoshard::web {
namespace {

using Row = ResultSample::Row;

bool is_point(const Row& row) { return count_vertices(row.sketch) == 1; }

/// The column that spells that coordinate of every row's point, which then need not be sent twice.
std::optional<std::size_t> column_of(const ResultSample& table, double Point::* coordinate) {
  for (std::size_t column = 0; column < table.columns.size() - table.link_columns; ++column) {
    const auto spells_it = [&](const Row& row) {
      if (row.sketch.empty()) return row.field(column).empty();
      return is_point(row) &&
             parse_number(row.field(column)) == row.sketch[0].points[0].*coordinate;
    };
    if (std::ranges::all_of(table.rows, spells_it)) return column;
  }
  return std::nullopt;
}

/// A power of ten that is too small to see, both in the whole layer and in its usual shape.
double unit_of(const ResultSample& table) {
  Box extent;
  std::vector<double> sizes;
  for (const Row& row : table.rows) {
    Box box;
    for (const Stroke& stroke : row.sketch) {
      for (const Point point : stroke.points) box.expand(point.x, point.y);
    }
    if (box.empty()) continue;
    extent.expand(box);
    if (box.width() + box.height() > 0) sizes.push_back(std::max(box.width(), box.height()));
  }
  double unit = std::max({extent.width(), extent.height(), 1e-2}) / 1e7;
  if (!sizes.empty()) {
    const auto middle = sizes.begin() + (std::ssize(sizes) / 2);
    std::ranges::nth_element(sizes, middle);
    unit = std::min(unit, *middle / 100);
  }
  // The script counts in doubles, whose whole numbers end at 2^53.
  const double farthest = std::max({-extent.min_x, extent.max_x, -extent.min_y, extent.max_y});
  return std::pow(10,
                  std::floor(std::log10(std::max({unit, table.tolerance / 4, farthest / 1e14}))));
}

/// Seven bits a byte, the lowest first.
void put_natural(std::string& out, std::uint64_t number) {
  for (; number >= 128; number >>= 7) out += static_cast<char>(number | 128);
  out += static_cast<char>(number);
}

void put_step(std::string& out, std::int64_t& from, std::int64_t to) {
  const std::int64_t step = to - std::exchange(from, to);
  put_natural(out, step < 0 ? (-2 * step) - 1 : 2 * step);
}

/// Each row's number of strokes, with their sizes and kinds; then all vertices, as steps.
std::string shapes_of(const ResultSample& table, double unit) {
  std::string outline;
  std::string steps;
  std::int64_t x = 0;
  std::int64_t y = 0;
  for (const Row& row : table.rows) {
    put_natural(outline, row.sketch.size());
    for (const Stroke& stroke : row.sketch) {
      put_natural(outline, (4 * stroke.points.size()) + static_cast<std::uint64_t>(stroke.kind));
      for (const Point point : stroke.points) {
        put_step(steps, x, std::llround(point.x / unit));
        put_step(steps, y, std::llround(point.y / unit));
      }
    }
  }
  return outline + steps;
}

/// Returns their JSON.
std::string pack_shapes(const ResultSample& table, const std::string& id, std::string& elements) {
  if (std::ranges::all_of(table.rows, &Sketch::empty, &Row::sketch)) return "null";
  if (const auto x = column_of(table, &Point::x), y = column_of(table, &Point::y); x && y) {
    return fmt::format(R"({{"x":{},"y":{}}})", *x, *y);
  }
  const double unit = unit_of(table);
  elements += packed_element(id + "-shapes", shapes_of(table, unit));
  return fmt::format(R"({{"unit":{}}})", unit);
}

}  // namespace

PackedLayer pack(const Layer& layer, const std::string& id) {
  const ResultSample& table = layer.table;
  std::vector<std::string> texts(table.columns.size());
  for (const Row& row : table.rows) {
    std::string_view rest = row.fields;
    for (std::string& text : texts) {
      const std::size_t size = rest.find('\0') + 1;
      text += rest.substr(0, size);
      rest.remove_prefix(size);
    }
  }
  PackedLayer packed;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    names.push_back(json_string(table.columns[i].name));
    packed.elements += packed_element(fmt::format("{}-{}", id, i), texts[i]);
  }
  const std::string shapes = pack_shapes(table, id, packed.elements);
  packed.json = fmt::format(
      R"({{"id":"{}","name":{},"path":{},"columns":[{}],"link_columns":{},"id_column":{},)"
      R"("time_column":{},"rows":{},"all_rows":{},"preference":{},"cut_texts":{},"shapes":{},)"
      R"("tolerance":{},"states_crs":{}}})",
      id, json_string(table.name), json_string(layer.path), fmt::join(names, ","),
      table.link_columns, json_string(layer.id_column), json_string(layer.time_column),
      table.rows.size(), table.global_rows, json_string(table.preference), table.cut_texts, shapes,
      table.tolerance, table.states_crs);
  return packed;
}

}  // namespace geoshard::web
