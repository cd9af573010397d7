#include "web/workbench/run_log.hpp"

#include <algorithm>
#include <fstream>

namespace geoshard::web::workbench {

Json read_run_log(const std::string& path) {
  constexpr std::size_t longest_text_bytes = 32 << 10;
  constexpr std::string_view plain_error = "error: ";
  Json log = {{"progress", nullptr},
              {"warnings", Json::array()},
              {"error", nullptr},
              {"has_summary", false}};
  std::string progress;
  std::string other_text;
  std::ifstream file(path);
  // A last line without its end is still being written.
  for (std::string line; std::getline(file, line) && !file.eof();) {
    // A long run has very many of these, and is asked about twice a second.
    if (line.starts_with(R"({"type":"progress")")) {
      progress = line;
      continue;
    }
    Json told = Json::parse(line, nullptr, false);
    if (line.starts_with(plain_error))
      told = {{"type", "error"}, {"message", line.substr(plain_error.size())}};
    if (!told.is_object()) {
      other_text += line + "\n";
    } else if (told["type"] == "warning") {
      log["warnings"].push_back(told["message"]);
    } else if (told["type"] == "summary") {
      log["has_summary"] = true;
    } else if (told["type"] == "error" && log["error"].is_null()) {
      log["error"] = told;
    }
  }
  if (Json told = Json::parse(progress, nullptr, false); told.is_object()) log["progress"] = told;
  log["other_text"] =
      other_text.substr(other_text.size() - std::min(other_text.size(), longest_text_bytes));
  return log;
}

}  // namespace geoshard::web::workbench
