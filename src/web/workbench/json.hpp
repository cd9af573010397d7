#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace geoshard::web::workbench {

using Json = nlohmann::ordered_json;

/// File names need not be UTF-8, and one that is not must not fail a whole answer.
inline std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace geoshard::web::workbench
