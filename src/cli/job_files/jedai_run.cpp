#include "cli/job_files/jedai_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/command_line.hpp"
#include "cli/job_files/jedai_config.hpp"
#include "core/system/terminal.hpp"
#include "io/bytes/byte_stream.hpp"
#include "mpi/world.hpp"

namespace geoshard {
namespace {

constexpr std::string_view group = "With JedAI-spatial's YAML";

struct Override {
  const char* flag;
  const char* jedai_flag;
  const char* key;
};

constexpr Override overrides[] = {
    {"output", "o", "outputPath"},
    {"partitions", "p", "partitions"},
    {"grid-type", "gt", "gridType"},
    {"budget", "b", "budget"},
    {"progressive", "pa", "progressiveAlgorithm"},
    {"weight", "mwf", "mainWF"},
    {"secondary-weight", "swf", "secondaryWF"},
    {"weighting", "ws", "ws"},
    {"qualifying-pairs", "qp", "qualifyingPairs"},
    {"entity-type", "et", "entityType"},
};

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error(fmt::format("cannot make the folder {}: {}", path, error.message()));
}

}  // namespace

bool is_jedai_config(const std::string& path) {
  return extension_of(path) == ".yaml" || extension_of(path) == ".yml";
}

void declare_jedai_overrides(OptionList& options) {
  const auto read_later = [](std::string_view /*value*/) {};
  options.group(std::string(group));
  for (const Override& entry : overrides) {
    options.value(entry.flag, "VALUE", fmt::format("Overrides {}", entry.key), read_later)
        .alias(entry.jedai_flag);
  }
  options.value("report", "FILE", "As for join", read_later);
  options.value("memory", "SIZE", "As for join", read_later);
  options.value("scratch", "FOLDER", "As for join", read_later);
}

void refuse_jedai_overrides(const OptionList& options) {
  for (const Option& option : options.all()) {
    if (option.group != group || option.given.empty()) continue;
    throw UsageError("--" + option.name + " is only for a YAML file of JedAI-spatial",
                     "in a JSON file, give it as a key of the job");
  }
}

void run_jedai_config(MPI_Comm communicator, const std::string& path, const std::string& text,
                      const OptionList& options) {
  JedaiKeys keys;
  std::vector<std::string> passed_on;
  for (const Option& option : options.all()) {
    if (option.group != group || option.given.empty()) continue;
    const auto* const entry = std::ranges::find(overrides, option.name, &Override::flag);
    if (entry != std::end(overrides)) {
      keys[entry->key] = option.given.back();
    } else {
      passed_on.push_back("--" + option.name + "=" + option.given.back());
    }
  }
  JedaiJob job = jedai_arguments(path, text, keys);
  job.arguments.insert(job.arguments.end(), passed_on.begin(), passed_on.end());
  const CommandLine join = parse_command_line(job.arguments);

  together(communicator, [&](const Comm& comm) {
    if (!comm.is_root()) return;
    for (const std::string& notice : job.notices) tell("notice: " + notice + "\n");
    if (!job.output_folder.empty()) make_folder(job.output_folder);
  });
  join.command->run(communicator);
}

}  // namespace geoshard
