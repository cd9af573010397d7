#include "cli/job_files/job_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/command_line.hpp"
#include "core/text.hpp"

namespace geoshard {
namespace {

using Json = nlohmann::json;

/// The parser itself would let a repeated key replace the first in silence.
Json parse_json(const std::string& text) {
  constexpr int deepest = 3;
  std::set<std::string> keys;
  const auto check = [&keys](int depth, Json::parse_event_t event, Json& value) {
    if (depth > deepest)
      throw UsageError("values are nested too deeply",
                       "an option's value is text, a number or a list of these");
    if (event == Json::parse_event_t::object_start) keys.clear();
    if (event == Json::parse_event_t::key && !keys.insert(value.get<std::string>()).second) {
      throw UsageError("the key " + excerpt(value.get<std::string>()) + " occurs twice");
    }
    return true;
  };
  try {
    return Json::parse(text, check, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw UsageError(std::string(message.substr(message.find("] ") + 2, 300)));
  }
}

Option& option_for(Command& command, std::string key) {
  std::ranges::replace(key, '_', '-');
  for (Option& option : command.options().all()) {
    if (option.name == key || std::ranges::count(option.aliases, key) > 0) return option;
  }
  throw UsageError(command.name() + " has no key " + excerpt(key),
                   suggest_option(command, key, ""));
}

void give(Option& option, const Json& value) {
  if (value.is_boolean() != (option.kind == Option::Kind::flag)) {
    throw UsageError(option.name + (value.is_boolean() ? " takes a value, not true or false"
                                                       : " takes true or false"));
  }
  if (value.is_object() || value.is_null())
    throw UsageError(option.name + " takes text, a number or a list of these");
  std::vector<std::string> texts;
  for (const Json& item : value) {
    if (item != false) texts.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  }
  // A list is also the natural way to write a value that has commas, such as a box.
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (i > 0 && !option.is_repeatable && option.kind == Option::Kind::value) {
      option.given.back() += "," + texts[i];
    } else {
      option.given.push_back(texts[i]);
    }
  }
}

std::unique_ptr<Command> command_of(const Json& job) {
  if (!job.is_object() || !job.contains("job") || !job["job"].is_string()) {
    throw UsageError("a job is an object whose key \"job\" names a command");
  }
  std::unique_ptr<Command> command = command_named(job["job"].get<std::string>());
  if (command->name() == "run") throw UsageError("a job file cannot run another");
  for (const auto& [key, value] : job.items()) {
    if (key != "job") give(option_for(*command, key), value);
  }
  command->configure();
  return command;
}

}  // namespace

std::vector<std::unique_ptr<Command>> parse_job_file(const std::string& path,
                                                     const std::string& text) {
  std::vector<std::unique_ptr<Command>> commands;
  std::string place = path;
  try {
    const Json jobs = parse_json(text);
    if (!jobs.is_array()) {
      commands.push_back(command_of(jobs));
      return commands;
    }
    for (const Json& job : jobs) {
      place = fmt::format("{}, job {}", path, commands.size() + 1);
      commands.push_back(command_of(job));
      if (commands.back()->options().given("ranks"))
        throw UsageError("the ranks are the same for all jobs of a list",
                         "give --ranks to `geoshard run`");
    }
  } catch (const UsageError& error) {
    throw UsageError(place + ": " + error.what(), error.hint());
  }
  return commands;
}

}  // namespace geoshard
