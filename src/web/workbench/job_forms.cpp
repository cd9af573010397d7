#include "web/workbench/job_forms.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "web/http_server.hpp"
#include "web/page.hpp"
#include "web/workbench/confinement.hpp"
#include "web/workbench/run_folder.hpp"

namespace geoshard::web::workbench {
namespace {

namespace fs = std::filesystem;

/// The workbench sets the first four itself, and an output's ending picks its format. Every run has
/// a new folder, so there is no store to add to.
constexpr auto withheld_options = std::to_array<std::string_view>(
    {"report", "map", "rejects", "quiet", "format", "parts", "replace", "add"});

constexpr auto groups_for_servers = std::to_array<std::string_view>(
    {"Servers", "Events from Kafka", "Parameters of the Flink job"});

const Json* find_named(const Json& list, const std::string& name) {
  for (const Json& each : list) {
    if (each.at("name") == name) return &each;
  }
  return nullptr;
}

bool is_offered(const Json& option, bool has_map) {
  // What a job does with a plain "path" is unknown, so it cannot be kept within the root.
  return option.at("type") != "path" && (has_map || option.at("needs") != Json::array({"map"})) &&
         std::ranges::count(withheld_options, option.at("name").get<std::string>()) == 0 &&
         std::ranges::count(groups_for_servers, option.at("group").get<std::string>()) == 0;
}

bool names_files(const Json& option) {
  return option.at("type") == "input" || option.at("type") == "output";
}

Json form_of(const Json& command) {
  static const std::regex server_address("(,? or|,) ([a-z]+://[^ ,;]+|Kafka)");
  const auto without_servers = [](const std::string& text) {
    return std::regex_replace(text, server_address, "");
  };
  const bool has_map = has_map_assets() && find_named(command.at("options"), "map") != nullptr;
  Json options = Json::array();
  for (Json option : command.at("options")) {
    if (!is_offered(option, has_map)) continue;
    if (names_files(option)) option["help"] = without_servers(option["help"]);
    options.push_back(std::move(option));
  }
  return {{"name", command.at("name")},
          {"description", without_servers(command.at("description"))},
          {"has_map", has_map},
          {"options", options}};
}

std::string output_path(const std::string& name, const fs::path& folder) {
  if (name.starts_with('.') || name.find('/') != std::string::npos)
    throw Error("this takes a plain file name, such as result.csv; it goes to the run's folder");
  if (RunFolder::is_own_file(name)) throw Error("the run itself has a file " + name);
  return folder / name;
}

std::string input_path(const std::string& path) {
  require_input_within_root(path);
  // Nothing then takes it for a flag, or for the name of a driver or a home folder.
  const bool is_plain =
      std::isalnum(static_cast<unsigned char>(path[0])) != 0 && path.find(':') == std::string::npos;
  return is_plain || path.starts_with("./") ? path : "./" + path;
}

std::string checked_text(const Json& option, const std::string& text, const fs::path& folder) {
  if (text.empty() || text.find('\0') != std::string::npos)
    throw Error("the value is empty or has a zero byte");
  if (option.at("type") == "output") return output_path(text, folder);
  if (option.at("type") == "input") return input_path(text);
  // A whole definition of a coordinate system can name files.
  if (option.at("type") == "crs" && text.find_first_of("=[{/") != std::string::npos)
    throw Error("this takes a code here, such as EPSG:2263");
  return text;
}

Json checked_value(const Json& option, const Json& texts, const fs::path& folder) {
  if (option.at("type") == "flag") return true;
  if (texts.size() != 1 && option.at("repeatable") == false) throw Error("this takes one value");
  Json checked = Json::array();
  for (const Json& text : texts) checked.push_back(checked_text(option, text, folder));
  return checked.size() == 1 ? checked[0] : checked;
}

}  // namespace

JobForms::JobForms(const std::string& description) {
  const Json described = Json::parse(description);
  for (const Json& command : described.at("commands")) {
    Json form = form_of(command);
    const auto has = [&form](const char* type) {
      return std::ranges::any_of(form.at("options"),
                                 [type](const Json& option) { return option.at("type") == type; });
    };
    if (command.at("is_job") == true && has("input") && has("output"))
      jobs_.push_back(std::move(form));
  }
}

Json JobForms::job_file(const std::string& job, const Json& values, const fs::path& folder) const {
  const Json* const form = find_named(jobs_, job);
  if (form == nullptr) throw Forbidden("the workbench has no job " + excerpt(job));
  for (const auto& [name, texts] : values.items()) {
    if (find_named(form->at("options"), name) == nullptr)
      throw Forbidden("the workbench has no option " + excerpt(name));
  }
  Json file = {{"job", job}};
  for (const Json& option : form->at("options")) {
    const std::string name = option.at("name");
    try {
      if (values.contains(name) && !values.at(name).empty()) {
        file[name] = checked_value(option, values.at(name), folder);
      } else if (option.at("required") == true) {
        throw Error("the job needs this");
      }
    } catch (const std::runtime_error& refusal) {
      throw RefusedField(name, refusal.what());
    }
  }
  file["report"] = (folder / RunFolder::report_name).string();
  if (form->at("has_map") == true) file["map"] = (folder / RunFolder::map_name).string();
  file["scratch"] = folder.string();
  return file;
}

std::vector<std::string> JobForms::arguments_for(const Json& job_file) const {
  const std::string job = job_file.at("job");
  const Json* const form = find_named(jobs_, job);
  std::vector<std::string> arguments = split(job, ' ');
  // A stored file may have its keys in any order, but the places of these are fixed.
  Json rest = job_file;
  rest.erase("job");
  for (const Json& option : form == nullptr ? Json::array() : form->at("options")) {
    const std::string name = option.at("name");
    if (option.at("positional") == false || !rest.contains(name)) continue;
    for (const Json& path : rest.at(name)) arguments.push_back(path);
    rest.erase(name);
  }
  for (const auto& [name, values] : rest.items()) {
    for (const Json& value : values) {
      const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
      if (value != false) arguments.push_back("--" + name + (value == true ? "" : "=" + text));
    }
  }
  return arguments;
}

}  // namespace geoshard::web::workbench
