#include "cli/json_lines.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "core/numbers/number.hpp"
#include "core/system/host.hpp"
#include "geoshard/error.hpp"

namespace geoshard::json_lines {
namespace {

using Json = nlohmann::ordered_json;

constexpr auto absent = std::string_view::npos;

/// In ASCII, so that no character of the input reaches a terminal or splits the line.
void tell_line(const Json& line) {
  std::fputs((line.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n").c_str(), stderr);
}

/// Messages about a file open with "FILE: " or "FILE:LINE: ".
void add_place(std::string_view message, Json& line) {
  line["file"] = nullptr;
  line["line"] = nullptr;
  const auto is_file = [](std::string_view name) {
    // A member of an archive is named as if that were a folder.
    std::error_code unreachable;
    for (std::filesystem::path path = name; path.has_relative_path(); path = path.parent_path()) {
      const auto status = std::filesystem::status(path, unreachable);
      if (exists(status)) return path == name || !is_directory(status);
    }
    return name == "standard input";
  };
  for (std::size_t end = message.find(": "); end != absent; end = message.find(": ", end + 1)) {
    const std::string_view place = message.substr(0, end);
    const std::size_t colon = place.rfind(':');
    const auto number = colon == absent ? std::nullopt : parse_integer(place.substr(colon + 1));
    if (number && is_file(place.substr(0, colon))) {
      line["file"] = place.substr(0, colon);
      line["line"] = *number;
      return;
    }
    if (is_file(place)) {
      line["file"] = place;
      return;
    }
  }
}

std::unique_ptr<Command> command_in(std::span<const std::string> arguments) {
  std::string typed;
  for (const std::string& word : arguments) typed += word + " ";
  for (auto& command : all_commands()) {
    if (typed.starts_with(command->name() + " ")) return std::move(command);
  }
  return nullptr;
}

/// Where `text` first has this flag, and not just a longer one that starts the same.
std::size_t find_flag(std::string_view text, const std::string& flag) {
  const auto is_letter = [text](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  for (std::size_t at = text.find(flag); at != absent; at = text.find(flag, at + 1)) {
    const std::size_t end = at + flag.size();
    if (!is_letter(end) && !(is_letter(end + 1) && text[end] == '-')) return at;
  }
  return absent;
}

/// In the order of the text, so that the first is the likeliest to be at fault.
std::vector<std::string> options_named(const std::string& text, const Command& command) {
  std::vector<std::pair<std::size_t, std::string>> found;
  for (const Option& option : command.options().all()) {
    std::size_t at = find_flag(text, "--" + option.name);
    if (option.is_positional &&
        (text.starts_with(option.name + ": ") || text.starts_with(option.name + " is "))) {
      at = 0;
    }
    if (at != absent) found.emplace_back(at, option.name);
  }
  std::ranges::sort(found);
  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), [](const auto& one) { return one.second; });
  return names;
}

}  // namespace

bool are_wanted() { return environment("GEOSHARD_MESSAGES") == "json"; }

void tell_progress(const Progress& progress, double elapsed_s) {
  tell_line({{"type", "progress"},
             {"phase", progress.phase},
             {"fraction", progress.fraction ? Json(*progress.fraction) : Json()},
             {"detail", progress.detail},
             {"elapsed_s", elapsed_s}});
}

void tell_warning(const std::string& message) {
  Json line = {{"type", "warning"}, {"message", message}};
  add_place(message, line);
  tell_line(line);
}

void tell_summary(const std::string& job, const Summary& summary) {
  Json line = {{"type", "summary"},       {"job", job},
               {"ranks", summary.ranks},  {"wall_s", summary.wall_s},
               {"facts", Json::object()}, {"counts", Json::object()},
               {"outputs", Json::array()}};
  for (const Summary::Fact& fact : summary.facts) line["facts"][fact.name] = fact.value;
  for (const Summary::Count& count : summary.counts) {
    if (!count.technical) line["counts"][count.name] = count.total;
  }
  for (const Summary::File& file : summary.outputs)
    line["outputs"].push_back({{"role", file.role}, {"path", file.path}, {"rows", file.rows}});
  tell_line(line);
}

void tell_error(const std::exception& error, std::span<const std::string> arguments) {
  const auto* const own = dynamic_cast<const Error*>(&error);
  const std::string message = error.what();
  const std::string hint = own == nullptr ? "" : own->hint();
  Json line = {{"type", "error"},
               {"kind", dynamic_cast<const UsageError*>(&error) == nullptr ? "data" : "usage"},
               {"message", message},
               {"hint", hint}};
  add_place(message, line);
  const auto command = command_in(arguments);
  line["options"] = command ? Json(options_named(message + "\n" + hint, *command)) : Json::array();
  tell_line(line);
}

}  // namespace geoshard::json_lines
