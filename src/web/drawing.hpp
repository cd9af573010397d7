#pragma once

#include <string>
#include <vector>

#include "io/write/result_sample.hpp"

namespace geoshard::web {

/// A table on a page. The page's script picks its style from its name and columns.
struct Layer {
  ResultSample table;

  // These are for a table that is no part of a run's report.
  std::string path;
  std::string id_column;
  std::string time_column;
};

/// What one tab of a page shows: a run's outputs, or some files.
struct Drawing {
  std::string report_json = "null";
  std::vector<Layer> layers;
  std::vector<std::string> notes;
};

}  // namespace geoshard::web
