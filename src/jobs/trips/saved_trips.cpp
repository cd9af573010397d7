#include "jobs/trips/saved_trips.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/numbers/number.hpp"
#include "core/plain_id.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/read/columns/columns.hpp"
#include "io/read/positions/position_places.hpp"
#include "io/read/read_table.hpp"

namespace geoshard::trips {
namespace {

// Esri's table is the id, then for each end: date, time, lon, lat, speed and the cell's bounds.
constexpr std::size_t esri_end_columns = 9;
constexpr std::size_t esri_columns = 1 + (2 * esri_end_columns);

// Ours is read as the id, then for each end: time, lon and lat.
constexpr std::array own_columns = {"id",       "start_time", "start_lon", "start_lat",
                                    "end_time", "end_lon",    "end_lat"};
constexpr std::size_t own_end_columns = 3;

bool is_esri_table(const TableSchema& schema) {
  return !schema.has_header && schema.columns.size() == esri_columns;
}

std::vector<ColumnRequest> columns_of(const TableSchema& schema) {
  std::vector<ColumnRequest> columns;
  if (is_esri_table(schema)) {
    for (std::size_t column = 0; column < esri_columns; ++column) columns.push_back({column});
    return columns;
  }
  for (const char* name : own_columns) {
    const auto found = std::ranges::find(schema.columns, name);
    if (found == schema.columns.end()) {
      throw Error(
          fmt::format("{}: this is no trips table, as it has no column {}", schema.path, name),
          "the first file of --from-trips is one that -o wrote, so all must be");
    }
    columns.push_back({static_cast<std::size_t>(found - schema.columns.begin())});
  }
  return columns;
}

/// Turns the rows of one file into trips.
class TripReader {
 public:
  TripReader(const TableSchema& schema, const InputOptions& input, std::size_t time_column)
      : is_esri_(is_esri_table(schema)), decimal_mark_(schema.decimal_mark) {
    InputOptions layout = input;
    if (is_esri_) layout.layout = "esri";
    times_ = time_parser_for(schema, {&time_column, 1}, layout);
  }

  void read(const Rows& rows, bool printed_cells, const CarriedColumns& carried,
            Results& results) const {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto field = [&](std::size_t column) { return rows.column(column).text[row]; };
      const std::size_t second_end = 1 + (is_esri_ ? esri_end_columns : own_end_columns);
      Trip trip{.id = plain_id(field(0)),
                .start_text = carried.text_of(rows, row, (2 * second_end) - 1)};
      std::optional<Route> cells;
      try {
        trip.start = fix_from(field, 1);
        trip.end = fix_from(field, second_end);
        if (printed_cells) cells = {cell_from(field, 1), cell_from(field, second_end)};
        if (trip.duration_us() < 0) throw Error("the trip ends before it starts");
      } catch (const Error& error) {
        rows.reject(row, error.what());
        continue;
      }
      results.add(trip, cells);
    }
  }

 private:
  using Field = FunctionRef<Bytes(std::size_t column)>;

  Fix fix_from(Field field, std::size_t column) const {
    std::string time(field(column++));
    if (is_esri_) time.append(" ").append(field(column++));
    const std::optional<std::int64_t> time_us = times_.parse(time);
    if (!time_us) throw Error(excerpt(time) + " is not a time");
    return {*time_us,
            {degrees(field(column), "longitude", 180), degrees(field(column + 1), "latitude", 90)}};
  }

  double degrees(Bytes text, const char* role, double limit) const {
    const auto value = is_esri_ ? parse_packed_degrees(text) : parse_number(text, decimal_mark_);
    if (!value || std::abs(*value) > limit) throw Error(excerpt(text) + " is not a " + role);
    return *value;
  }

  static Place cell_from(Field field, std::size_t end_column) {
    const auto side = [&](std::size_t i) {
      return parse_number(field(end_column + 5 + i)).value_or(std::nan(""));
    };
    const std::optional<Place> cell = PrintedCells::place_of({side(0), side(1), side(2), side(3)});
    if (!cell) throw Error("a cell's bounds are not its left, bottom, right and top in degrees");
    return *cell;
  }

  bool is_esri_;
  char decimal_mark_;
  TimeParser times_;
};

}  // namespace

bool holds_saved_trips(const TableSchema& schema) {
  const auto has_column = [&schema](const char* name) {
    return std::ranges::count(schema.columns, name) > 0;
  };
  return schema.columns.empty() || is_esri_table(schema) ||
         std::ranges::all_of(own_columns, has_column);
}

bool keeps_printed_cells(const TripsOptions& options, const Input& table) {
  return !options.cell_m && options.area.paths.empty() && options.zones.paths.empty() &&
         is_esri_table(table.schema());
}

void read_saved_trips(Job& job, Input& table, bool printed_cells, const CarriedColumns& carried,
                      Results& results) {
  read_table(job, table, [&](const TableSchema& schema) {
    FilePlan plan{.columns = columns_of(schema)};
    carried.add_requests(schema, plan.columns);
    if (printed_cells && !is_esri_table(schema)) {
      throw Error(schema.path + ": this table has no cell bounds, unlike the Esri table before it",
                  "give --cell, to put the trips of both on one grid");
    }
    plan.consume = [reader = TripReader(schema, table.options(), plan.columns[1].column),
                    printed_cells, &carried, &results](const Rows& rows) {
      reader.read(rows, printed_cells, carried, results);
    };
    return plan;
  });
}

}  // namespace geoshard::trips
