#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "geometry/sketch.hpp"
#include "io/formats/table_format.hpp"

namespace geoshard {

/// A row's claim to a place in a sample: the least win. It must follow from the row alone, and
/// never from its rank. Rows with equal claims are kept or left out together.
struct Claim {
  std::uint64_t first = 0;
  std::uint64_t second = 0;

  auto operator<=>(const Claim&) const = default;
};

/// A table, or a bounded part of it that is the same on any number of ranks, as a map shows it.
struct ResultSample {
  struct Row {
    std::string key;
    std::string fields;  ///< As text formats spell them, each ended by a zero byte.
    Sketch sketch;
    Claim claim;

    std::string_view field(std::size_t column) const;
  };

  std::optional<std::size_t> column(std::string_view column_name) const;

  std::string name;
  std::vector<Row> rows;          ///< By rising key.
  std::uint64_t global_rows = 0;  ///< With those left out.
  double tolerance = 0;           ///< To which the sketches are simplified.
  std::vector<Column> columns;    ///< Without the geometry.
  std::size_t link_columns =
      0;                   ///< So many of the last only tie the rows to those of other tables.
  std::string preference;  ///< Which rows are kept, if not all: "a random choice".
  std::uint64_t cut_texts = 0;
  bool states_crs = false;  ///< If not, the sketches are in the coordinates of the table.
};

}  // namespace geoshard
