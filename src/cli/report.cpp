#include "cli/report.hpp"

#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/version.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/byte_stream.hpp"
#include "web/report.hpp"

namespace geoshard {
namespace {

using Json = nlohmann::ordered_json;

using Traffic = Summary::Traffic;

constexpr auto counters = std::to_array<std::pair<const char*, std::uint64_t Traffic::*>>(
    {{"messages", &Traffic::messages},
     {"collectives", &Traffic::collectives},
     {"read_bytes", &Traffic::read_bytes},
     {"received_bytes", &Traffic::received_bytes},
     {"written_bytes", &Traffic::written_bytes},
     {"partners", &Traffic::partners},
     {"gathered_bytes", &Traffic::gathered_bytes}});

Json json_of(const Summary::Spread& spread) {
  return {{"least", spread.least}, {"mean", spread.mean}, {"greatest", spread.greatest}};
}

Json json_of(const std::vector<Summary::File>& files) {
  Json list = Json::array();
  for (const Summary::File& file : files)
    list.push_back({{"role", file.role}, {"path", file.path}, {"rows", file.rows}});
  return list;
}

Json json_of(const std::vector<Summary::Traffic>& by_rank) {
  Json lists;
  for (const auto& [name, counter] : counters) {
    for (const Traffic& traffic : by_rank) lists[name].push_back(traffic.*counter);
  }
  return lists;
}

Json json_of(const std::vector<Summary::Phase>& phases) {
  Json list = Json::array();
  for (const Summary::Phase& phase : phases) {
    list.push_back({{"name", phase.name},
                    {"wall_s", json_of(phase.wall_s)},
                    {"cpu_s", json_of(phase.cpu_s)},
                    {"mpi_s", json_of(phase.mpi_s)},
                    {"peak_memory_bytes", json_of(phase.peak_memory_bytes)},
                    {"shuffled_bytes", phase.shuffled_bytes},
                    {"spilled_bytes", phase.spilled_bytes},
                    {"by_rank", json_of(phase.by_rank)}});
  }
  return list;
}

Summary::Phase phase_of(const Json& json) {
  const auto spread = [&json](const char* name) {
    const Json& figures = json.at(name);
    return Summary::Spread{figures.at("least"), figures.at("mean"), figures.at("greatest")};
  };
  Summary::Phase phase{json.at("name"),
                       spread("wall_s"),
                       spread("cpu_s"),
                       spread("mpi_s"),
                       spread("peak_memory_bytes"),
                       json.at("shuffled_bytes"),
                       json.at("spilled_bytes")};
  if (!json.contains("by_rank")) return phase;
  phase.by_rank.resize(json.at("by_rank").at("messages").size());
  for (const auto& [name, counter] : counters) {
    const Json& list = json.at("by_rank").at(name);
    for (std::size_t rank = 0; rank < phase.by_rank.size(); ++rank) {
      phase.by_rank[rank].*counter = list.at(rank);
    }
  }
  return phase;
}

}  // namespace

ReportedRun read_report(const std::string& path) {
  const web::Report report = web::Report::parse(path, read_whole_file(path));
  ReportedRun run{report.job};
  try {
    const Json json = Json::parse(report.json);
    run.summary.ranks = json.at("ranks");
    run.summary.wall_s = json.at("wall_s");
    for (const Json& phase : json.at("phases")) run.summary.phases.push_back(phase_of(phase));
  } catch (const Json::exception&) {
    run.summary.phases.clear();
  }
  if (!run.summary.phases.empty()) return run;
  throw Error(path + ": the report's phases are missing or damaged", "run the job again");
}

std::string format_report(const Command& command, const Summary& summary) {
  Json report = {{"report_format", web::report_format},
                 {"version", version()},
                 {"job", command.name()},
                 {"ranks", summary.ranks},
                 {"wall_s", summary.wall_s},
                 {"working_folder", std::filesystem::current_path().string()}};
  for (const char* const part : {"options", "defaults", "facts", "counts", "greatest_per_rank"})
    report[part] = Json::object();
  for (const Option& option : command.options().all()) {
    if (!option.given.empty()) {
      report["options"][option.name] = option.given;
    } else if (!option.default_text.empty()) {
      report["defaults"][option.name] = option.default_text;
    }
  }
  for (const Summary::Fact& fact : summary.facts) report["facts"][fact.name] = fact.value;
  for (const Summary::Count& count : summary.counts) {
    report["counts"][count.name] = count.total;
    report["greatest_per_rank"][count.name] = count.greatest;
  }
  report["inputs"] = json_of(summary.inputs);
  report["outputs"] = json_of(summary.outputs);
  report["warnings"] = summary.warnings;
  report["phases"] = json_of(summary.phases);
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace geoshard
