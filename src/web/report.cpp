#include "web/report.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "geoshard/error.hpp"

namespace geoshard::web {
namespace {

using Json = nlohmann::json;

constexpr int deepest_nesting = 8;

std::vector<Summary::File> files_of(const Json& list) {
  std::vector<Summary::File> files;
  for (const Json& file : list)
    files.push_back({file.at("role"), file.at("path"), file.at("rows")});
  return files;
}

}  // namespace

Report Report::parse(const std::string& path, const std::string& text) {
  const auto refusal = [&path] {
    return Error(path + " is no report of this version of geoshard",
                 "a job writes one when it is given --report FILE.json");
  };
  const auto check_depth = [&refusal](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest_nesting) throw refusal();
    return true;
  };
  try {
    const Json report = Json::parse(text, check_depth);
    if (report.at("report_format") != report_format) throw refusal();
    auto shown = nlohmann::ordered_json::parse(text);
    shown.erase("working_folder");
    return {.path = path,
            .json = shown.dump(),
            .job = report.at("job"),
            .working_folder = report.at("working_folder"),
            .options = report.at("options"),
            .counts = report.at("counts"),
            .facts = report.at("facts"),
            .inputs = files_of(report.at("inputs")),
            .outputs = files_of(report.at("outputs"))};
  } catch (const Json::exception&) {
    throw refusal();
  }
}

std::string Report::option(const std::string& name) const {
  return has(name) && !options.at(name).empty() ? options.at(name).back() : "";
}

std::uint64_t Report::count(const std::string& name) const {
  return counts.contains(name) ? counts.at(name) : 0;
}

std::uint64_t Report::rows_read(const std::string& role) const {
  std::uint64_t rows = 0;
  for (const Summary::File& file : inputs) rows += file.role == role ? file.rows : 0;
  return rows;
}

std::string Report::locate(const std::string& file) const {
  namespace fs = std::filesystem;
  const fs::path beside = fs::path(path).parent_path();
  for (const fs::path& place :
       {fs::path(working_folder) / file, beside / file, beside / fs::path(file).filename()}) {
    std::error_code unreachable;
    if (fs::exists(place, unreachable)) return place;
  }
  throw Error("cannot find the run's file " + file,
              "a map is made from a run's files; keep them in place, or beside " + path);
}

}  // namespace geoshard::web
