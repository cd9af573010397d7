#include "cli/option_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/numbers/number.hpp"
#include "core/numbers/quantity.hpp"
#include "core/text.hpp"

namespace geoshard {
namespace {

std::string shown_name(const Option& option) {
  return option.is_positional ? option.name : "--" + option.name;
}

void store(const Option& option, const std::string& text) {
  try {
    if (!option.choices.empty() && std::ranges::count(option.choices, text) == 0) {
      throw UsageError(excerpt(text) + " is not a choice",
                       fmt::format("it takes {}", fmt::join(option.choices, ", ")));
    }
    if (text.empty()) throw UsageError("the value is empty");
    option.set(text);
  } catch (const UsageError& error) {
    throw UsageError(shown_name(option) + ": " + error.what(), error.hint());
  }
}

}  // namespace

Option& Option::required() {
  is_required = true;
  return *this;
}

Option& Option::positional() {
  is_positional = true;
  return *this;
}

Option& Option::repeatable() {
  is_repeatable = true;
  return *this;
}

Option& Option::alias(std::string other_name) {
  aliases.push_back(std::move(other_name));
  return *this;
}

Option& Option::shows_default(std::string text) {
  default_text = std::move(text);
  return *this;
}

Option& Option::needs(std::vector<std::string> names) {
  needs_one_of = std::move(names);
  return *this;
}

Option& Option::excludes(std::vector<std::string> names) {
  excluded = std::move(names);
  return *this;
}

double read_number(std::string_view text) {
  const auto number = parse_number(text);
  if (!number) throw UsageError(excerpt(text) + " is not a number");
  return *number;
}

std::int64_t read_integer(std::string_view text, std::int64_t least, std::int64_t greatest) {
  const auto number = parse_integer(text);
  if (!number || *number < least || *number > greatest) {
    throw UsageError(
        fmt::format("{} is not a whole number from {} to {}", excerpt(text), least, greatest));
  }
  return *number;
}

double OptionList::read_duration_s(std::string_view text) { return parse_duration_s(text); }
double OptionList::read_length_m(std::string_view text) { return parse_length_m(text); }

std::string OptionList::show(double value, std::string_view unit) {
  const bool in_minutes = unit == "s" && value > 60 && static_cast<std::int64_t>(value) % 60 == 0;
  return in_minutes ? fmt::format("{}min", value / 60) : fmt::format("{}{}", value, unit);
}

Option& OptionList::value(std::string name, std::string value_name, std::string help,
                          std::function<void(std::string_view)> set) {
  return options_.emplace_back(Option{.name = std::move(name),
                                      .help = std::move(help),
                                      .value_name = std::move(value_name),
                                      .set = std::move(set),
                                      .group = group_});
}

Option& OptionList::flag(std::string name, bool& target, std::string help) {
  Option& option =
      value(std::move(name), "", std::move(help), [&target](std::string_view) { target = true; });
  option.kind = Option::Kind::flag;
  return option;
}

Option& OptionList::text(std::string name, std::string& target, std::string value_name,
                         std::string help) {
  return value(std::move(name), std::move(value_name), std::move(help),
               [&target](std::string_view text) { target = text; })
      .shows_default(target);
}

Option& OptionList::choice(std::string name, std::string& target, std::vector<std::string> choices,
                           std::string help) {
  Option& option = text(std::move(name), target, "NAME", std::move(help));
  option.choices = std::move(choices);
  return option;
}

Option& OptionList::list(std::string name, std::vector<std::string>& target, std::string value_name,
                         std::string help) {
  const auto add = [&target, is_default = true](std::string_view text) mutable {
    if (std::exchange(is_default, false)) target.clear();
    for (const std::string& item : split(text, ',')) target.emplace_back(trim(item));
  };
  Option& option = value(std::move(name), std::move(value_name), std::move(help), add);
  option.kind = Option::Kind::list;
  return option.repeatable().shows_default(fmt::format("{}", fmt::join(target, ",")));
}

Option& OptionList::input(std::string name, std::string& path, std::string help) {
  Option& option = text(std::move(name), path, "FILE", std::move(help));
  option.kind = Option::Kind::input_path;
  return option;
}

Option& OptionList::inputs(std::string name, std::vector<std::string>& paths, std::string help) {
  Option& option = value(std::move(name), "FILE", std::move(help),
                         [&paths](std::string_view path) { paths.emplace_back(path); });
  option.kind = Option::Kind::input_path;
  return option.repeatable();
}

Option& OptionList::output(std::string name, std::string& path, std::string help) {
  Option& option = text(std::move(name), path, "FILE", std::move(help));
  option.kind = Option::Kind::output_path;
  return option;
}

void OptionList::usual(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto option = std::ranges::find(options_, name, &Option::name);
    if (option == options_.end()) throw std::logic_error(fmt::format("--{} is not declared", name));
    option->is_usual = true;
  }
}

bool OptionList::given(std::string_view name) const {
  return std::ranges::any_of(options_, [name](const Option& option) {
    return option.name == name && !option.given.empty();
  });
}

void OptionList::apply() const {
  const auto is_given = [this](const std::string& name) { return given(name); };
  for (const Option& option : options_) {
    if (option.given.empty()) {
      if (option.is_required) throw UsageError(shown_name(option) + " is missing", option.help);
      continue;
    }
    if (option.given.size() > 1 && !option.is_repeatable && option.kind != Option::Kind::flag) {
      throw UsageError(shown_name(option) + " is given more than once");
    }
    if (!option.needs_one_of.empty() && std::ranges::none_of(option.needs_one_of, is_given)) {
      std::vector<std::string> needed = option.needs_one_of;
      std::erase_if(needed, [this](const std::string& name) {
        return std::ranges::count(options_, name, &Option::name) == 0;
      });
      throw UsageError(fmt::format("{} has no effect without --{}", shown_name(option),
                                   fmt::join(needed, " or --")));
    }
    if (const auto other = std::ranges::find_if(option.excluded, is_given);
        other != option.excluded.end()) {
      throw UsageError(fmt::format("{} cannot be combined with --{}", shown_name(option), *other));
    }
    for (const std::string& text : option.given) store(option, text);
  }
}

}  // namespace geoshard
