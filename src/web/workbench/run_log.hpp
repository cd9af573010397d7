#pragma once

#include <string>

#include "web/workbench/json.hpp"

namespace geoshard::web::workbench {

/// What a job's JSON lines say so far: the latest `progress`, the `warnings`, the first `error`,
/// whether it `has_summary`, and as `other_text` the end of whatever else it printed.
Json read_run_log(const std::string& path);

}  // namespace geoshard::web::workbench
