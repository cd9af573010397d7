#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/read/input.hpp"
#include "io/read/read_table.hpp"
#include "io/write/table_sample.hpp"
#include "web/drawing.hpp"
#include "web/reread/implied_shape.hpp"

namespace geoshard::web {

/// Makes a layer of a table's files, with all their columns as they are spelt.
class LayerReader {
 public:
  enum class Source : std::uint8_t {
    any_table,     ///< Its places, ids and times are found as a job would find them.
    output,        ///< A job has written it, so nothing is guessed.
    output_alone,  ///< The same, without its geometry.
  };

  /// `names` take the place of those of the input's first file.
  LayerReader(Job& job, const Input& input, const std::string& name, Source source,
              std::vector<std::string> names = {});

  /// Collective. Returns the number of rows. Further inputs must have the first one's columns.
  std::uint64_t read(Input& input);

  /// Collective. Only rank 0 gets the rows.
  Layer finish();

 private:
  class FileReader;

  Job& job_;
  Source source_;
  Layer layer_;
  TableLayout layout_;
  std::vector<std::string> file_columns_;  // Of the first file,
  std::vector<std::size_t> taken_;         // and those of them that the layer has.
  std::optional<std::size_t> time_;        // Among those, the time of a position.
  bool reads_shapes_ = false;
  std::optional<ImpliedShape> implied_;
  std::optional<TableSample> sample_;
  std::uint64_t inputs_ = 0;
};

}  // namespace geoshard::web
