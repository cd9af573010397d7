#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/format_modules.hpp"
#include "cli/launch.hpp"
#include "cli/map_options.hpp"
#include "cli/report.hpp"
#include "core/numbers/quantity.hpp"
#include "core/require.hpp"
#include "io/bytes/output_file.hpp"
#include "io/formats/file_stamp.hpp"
#include "io/formats/registry.hpp"
#include "io/read/files/input_paths.hpp"
#include "mpi/world.hpp"
#include "web/map.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;

bool is_file_path(const std::string& path) {
  return !is_stream(path) && path.find("://") == std::string::npos;
}

/// Empty if it cannot be reached, which opening the file reports.
fs::path place_of(const std::string& path) {
  std::error_code unreachable;
  return fs::weakly_canonical(fs::absolute(path), unreachable);
}

std::string rejects_beside_output(const OptionList& options) {
  for (const Option& option : options.all()) {
    if (option.kind != Option::Kind::output_path || option.given.empty()) continue;
    if (is_file_path(option.given[0])) return without_endings(option.given[0]) + ".rejects.csv";
  }
  return {};
}

/// Bad rows go to a file that no option need name, and those of a further input to one beside it.
void require_free_for_rejects(const OptionList& options, const std::string& rejects) {
  const std::string main = rejects.empty() ? "rejects.csv" : rejects;
  std::set<fs::path> taken;
  if (!options.given("rejects")) taken.insert(place_of(main));
  for (const Option& option : options.all()) {
    if (option.kind == Option::Kind::input_path)
      taken.insert(place_of(with_infix(main, option.name)));
  }
  for (const Option& option : options.all()) {
    if (option.kind != Option::Kind::output_path || option.name == "rejects") continue;
    for (const std::string& path : files_of(option)) {
      if (!taken.contains(place_of(path))) continue;
      throw UsageError(path + " is given as " + option.name + ", but bad rows would go there",
                       "rename it, or give --rejects");
    }
  }
}

bool writes_delimited_text(const OptionList& options, const RunOptions& run) {
  const auto is_delimited = [&run](const Option& option) {
    if (option.kind != Option::Kind::output_path || option.given.empty()) return false;
    const std::string format = table_format_name(option.given[0], run.format);
    return option.name != "report" && option.name != "map" && (format == "csv" || format == "tsv");
  };
  return run.skip_bad_rows || std::ranges::any_of(options.all(), is_delimited);
}

/// Whether the option's table becomes a layer of a file, which other outputs may then share.
bool writes_layer(const OptionList& options, const Option& option) {
  if (option.kind != Option::Kind::output_path || option.name == "report" || option.name == "map")
    return false;
  std::string format;
  for (const Option& other : options.all()) {
    if (other.name == "format" && !other.given.empty() && option.name != "rejects")
      format = other.given.back();
  }
  return format.empty() ? holds_layers(option.given[0], format) : format == "gpkg";
}

}  // namespace

std::vector<std::string> files_of(const Option& option) {
  std::vector<std::string> files;
  for (const std::string& path : option.given) {
    if (option.kind == Option::Kind::output_path) {
      if (is_file_path(path)) files.push_back(path);
    } else if (option.kind == Option::Kind::input_path && is_file_path(path)) {
      const std::vector<std::string> found = files_at(path);
      files.insert(files.end(), found.begin(), found.end());
    }
  }
  return files;
}

void require_distinct_outputs(const OptionList& options) {
  std::map<fs::path, const Option*> users;
  const auto claim = [&](const std::string& path, const Option& option) {
    const fs::path place = place_of(path);
    if (place.empty()) return;
    const auto [other, is_new] = users.emplace(place, &option);
    const auto is_output = [](const Option& one) { return one.kind == Option::Kind::output_path; };
    if (is_new || (!is_output(option) && !is_output(*other->second))) return;
    if (writes_layer(options, option) && writes_layer(options, *other->second)) return;
    throw UsageError(path + " is given as both " + other->second->name + " and " + option.name,
                     "give each output a name of its own, outside the input's folders and globs; "
                     "only a GeoPackage holds several");
  };
  for (const Option& option : options.all()) {
    if (option.kind == Option::Kind::output_path && std::ranges::count(option.given, "-") > 0) {
      claim("-", option);
    }
    for (const std::string& dataset : files_of(option)) {
      for (const std::string& file : files_of_dataset(dataset)) claim(file, option);
    }
  }
}

void declare_ranks_option(OptionList& options) {
  options.value("ranks", "N|auto", "Run on this many ranks of this machine, without mpirun",
                [](std::string_view text) {
                  if (!ranks_named(text))
                    throw UsageError("it takes auto or a number from 1 to 4096");
                });
}

void JobCommand::declare_run_options(RunOptions& run, const std::vector<std::string>& own_formats,
                                     const std::vector<std::string>& partitioners) {
  OptionList& list = options();
  std::vector<std::string> formats = table_format_names();
  formats.insert(formats.end(), own_formats.begin(), own_formats.end());
  list.group("Output");
  list.choice("format", run.format, formats,
              "The outputs' format, if their extension should not pick it");
  list.flag("verbatim", run.verbatim, "Put no apostrophe before text that a spreadsheet would run");
  list.flag("parts", run.parts, "Let every rank write its own part of each output");
  declare_run_options(run);
  if (partitioners.empty()) return;
  list.choice("partitioner", run.partitioner, partitioners, "How the work is cut into cells");
  list.integer("partitions", run.partitions, 1, 1 << 20, "About how many cells to make");
}

void JobCommand::declare_run_options(RunOptions& run) {
  run_ = &run;
  OptionList& list = options();
  list.group("Output");
  list.flag("skip-bad-rows", run.skip_bad_rows,
            "Count bad rows and save them, instead of stopping");
  list.output("rejects", run.rejects, "Where bad rows go (default: OUTPUT.rejects.csv)")
      .needs({"skip-bad-rows"});
  list.output("report", report_path_, "Write options, counts and timings as JSON");
  if (web::has_map(name())) declare_map_options(list);
  list.flag("quiet", quiet_, "Show only warnings and errors").alias("q");

  list.group("Running");
  declare_ranks_option(list);
  list.value("memory", "SIZE",
             "Memory per rank, such as 2GiB (default: a share of the machine or allocation)",
             [&run](std::string_view text) {
               run.memory_bytes = std::max<std::uint64_t>(parse_size_bytes(text), 1);
             });
  list.text("scratch", run.scratch, "FOLDER",
            "Where data goes that exceeds --memory (default: $TMPDIR)");
}

void JobCommand::configure() {
  Command::configure();
  if (run_->rejects.empty()) run_->rejects = rejects_beside_output(options());
  check();
  require(!run_->verbatim || writes_delimited_text(options(), *run_),
          "--verbatim has no effect, as no output is CSV or TSV");
}

void JobCommand::run(MPI_Comm communicator) {
  for (const Option& option : options().all()) {
    if (option.kind == Option::Kind::input_path && !option.given.empty())
      load_module_early(option.given.front());
  }
  bool is_root = false;
  std::unique_ptr<OutputFile> report;
  std::unique_ptr<JobMap> map;
  together(communicator, [&](const Comm& comm) {
    is_root = comm.is_root();
    if (!is_root) return;
    require_distinct_outputs(options());
    if (run_->skip_bad_rows) require_free_for_rejects(options(), run_->rejects);
    if (!report_path_.empty()) report = std::make_unique<OutputFile>(report_path_);
    if (options().given("map")) map = std::make_unique<JobMap>(*this);
  });

  if (options().given("map")) {
    run_->on_sample = [&map](ResultSample&& sample) { map->add(std::move(sample)); };
  }
  Summary summary;
  {
    ProgressDisplay display(quiet_);
    run_->on_progress = [&display](const Progress& progress) { display.show(progress); };
    summary = run_job(communicator);
  }
  together(communicator, [&](const Comm& /*comm*/) {
    if (is_root && !quiet_) print_summary(name(), summary);
    if (report) {
      report->write(format_report(*this, summary));
      report->publish();
    }
    if (map) map->draw(summary);
  });
}

}  // namespace geoshard
