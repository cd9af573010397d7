#include "cli/description.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/version.hpp"

namespace geoshard {
namespace {

using Json = nlohmann::ordered_json;

constexpr int description_format = 1;

std::string type_of(const Option& option) {
  if (option.kind == Option::Kind::flag) return "flag";
  if (option.kind == Option::Kind::input_path) return "input";
  if (option.kind == Option::Kind::output_path) return "output";
  if (!option.choices.empty()) return "choice";
  if (option.value_name.starts_with("COLUMN")) return "column";
  static const std::map<std::string, std::string> types = {
      {"N", "integer"},          {"NUMBER", "number"},
      {"DURATION", "duration"},  {"HOURS", "duration"},
      {"LENGTH", "length"},      {"SPEED", "speed"},
      {"SIZE", "size"},          {"CRS", "crs"},
      {"ZONE", "timezone"},      {"TIME", "time"},
      {"FILE", "path"},          {"FOLDER", "path"},
      {"DIR", "path"},           {"SOURCE", "path"},
      {"W,S,E,N", "numbers"},    {"W[,H]", "numbers"},
      {"LEVELS", "numbers"},     {"N|auto", "ranks"},
      {"NAME=VALUE", "mapping"}, {"NAME=TYPE,...", "mapping"},
      {"ROLE=COLUMN", "mapping"}};
  const auto type = types.find(option.value_name);
  return type == types.end() ? "text" : type->second;
}

Json json_of(const Option& option) {
  return {{"name", option.name},
          {"type", type_of(option)},
          {"help", option.help},
          {"value_name", option.value_name},
          {"default", option.default_text},
          {"choices", option.choices},
          {"aliases", option.aliases},
          {"group", option.group},
          {"required", option.is_required},
          {"positional", option.is_positional},
          {"repeatable", option.is_repeatable},
          {"usual", option.is_usual},
          {"needs", option.needs_one_of},
          {"excludes", option.excluded}};
}

Json json_of(const Command& command) {
  Json json = {{"name", command.name()},
               {"description", command.description()},
               {"is_job", dynamic_cast<const JobCommand*>(&command) != nullptr},
               {"examples", Json::array()},
               {"options", Json::array()}};
  for (const Example& example : command.examples())
    json["examples"].push_back({{"purpose", example.purpose}, {"arguments", example.arguments}});
  for (const Option& option : command.options().all()) json["options"].push_back(json_of(option));
  return json;
}

}  // namespace

std::string describe_commands() {
  Json json = {{"description_format", description_format},
               {"version", version()},
               {"commands", Json::array()}};
  for (const auto& command : all_commands()) json["commands"].push_back(json_of(*command));
  return json.dump(2) + "\n";
}

}  // namespace geoshard
