#include "cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/completion.hpp"
#include "cli/description.hpp"
#include "cli/help.hpp"
#include "cli/manual.hpp"
#include "cli/version.hpp"
#include "core/text.hpp"

namespace geoshard {
namespace {

bool asks_for_help(const std::string& word) {
  return word == "--help" || word == "--help-all" || word == "-h" || word == "help";
}

CLI::Option* declare(CLI::App& app, const Option& option) {
  const std::string names =
      option.is_positional ? option.name : fmt::format("{}", fmt::join(spellings_of(option), ","));
  CLI::Option* const declared = option.kind == Option::Kind::flag
                                    ? app.add_flag(names)->disable_flag_override()
                                    : app.add_option(names);
  declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.is_positional && option.is_repeatable) declared->expected(1, -1)->allow_extra_args();
  return declared;
}

/// Returns the help if that is what was asked for.
std::string parse_options(Command& command, std::vector<std::string> arguments) {
  CLI::App app;
  app.allow_extras()->set_help_flag("-h,--help");
  app.set_help_all_flag("--help-all");
  std::vector<CLI::Option*> declared;
  for (const Option& option : command.options().all()) declared.push_back(declare(app, option));
  const std::string see_help = "see `geoshard " + command.name() + " --help`";
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return short_help(command);
  } catch (const CLI::CallForAllHelp&) {
    return full_help(command);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what(), see_help);
  }
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    if (!extra.starts_with('-'))
      throw UsageError("unexpected argument " + excerpt(extra), see_help);
    const std::string flag = extra.substr(0, extra.find('='));
    throw UsageError(
        command.name() + " has no option " + excerpt(flag),
        suggest_option(command, flag.substr(std::min(flag.find_first_not_of('-'), flag.size())),
                       "--"));
  }
  auto result = declared.begin();
  for (Option& option : command.options().all()) option.given = (*result++)->results();
  command.configure();
  return {};
}

}  // namespace

std::string suggest_option(const Command& command, const std::string& name,
                           const std::string& prefix) {
  std::vector<std::string> names;
  for (const Option& option : command.options().all()) names.push_back(option.name);
  const auto similar = nearest(name, names);
  return similar ? "did you mean " + prefix + *similar + "?"
                 : "see `geoshard " + command.name() + " --help-all`";
}

std::unique_ptr<Command> command_named(const std::string& name) {
  std::vector<std::string> names;
  for (auto& command : all_commands()) {
    if (command->name() == name) return std::move(command);
    names.push_back(command->name());
  }
  const auto similar = nearest(name, names);
  throw UsageError("there is no command " + excerpt(name),
                   similar ? "did you mean " + *similar + "?"
                           : fmt::format("there are {}", fmt::join(names, ", ")));
}

CommandLine parse_command_line(const std::vector<std::string>& arguments) {
  if (arguments.empty())
    throw UsageError("no command is given",
                     "choose one of\n" + std::string(trim(list_commands(""))).insert(0, "  "));
  if (arguments[0] == "--version") return {.text = describe_build() + "\n"};
  if (arguments[0] == "--describe") return {.text = describe_commands()};
  if (arguments[0] == "--man-page") return {.text = man_page()};
  if (arguments[0] == "--bash-completion") return {.text = bash_completion()};
  if (arguments[0] == "--zsh-completion") return {.text = zsh_completion()};
  if (arguments[0] == "help" && arguments.size() > 1) {
    std::vector<std::string> reordered(arguments.begin() + 1, arguments.end());
    reordered.emplace_back("--help");
    return parse_command_line(reordered);
  }
  if (asks_for_help(arguments[0])) return {.text = overview("")};

  auto rest = arguments.begin() + 1;
  std::string name = arguments[0];
  if (!list_commands(name + " ").empty() && rest != arguments.end()) {
    if (asks_for_help(*rest)) return {.text = overview(name + " ")};
    name += " " + *rest++;
  }
  std::unique_ptr<Command> command = command_named(name);
  std::string help = parse_options(*command, {rest, arguments.end()});
  if (!help.empty()) return {.text = std::move(help)};
  return {std::move(command)};
}

}  // namespace geoshard
