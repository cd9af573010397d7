#include "web/workbench/run_folder.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/byte_stream.hpp"
#include "io/bytes/output_file.hpp"
#include "io/formats/registry.hpp"
#include "web/workbench/confinement.hpp"
#include "web/workbench/detached_job.hpp"
#include "web/workbench/run_log.hpp"

namespace geoshard::web::workbench {
namespace {

namespace fs = std::filesystem;

constexpr int run_format = 1;
constexpr const char* runs_folder = "geoshard-runs";
constexpr const char* job_name = "job.json";
constexpr const char* record_name = "run.json";
constexpr const char* log_name = "messages.log";
constexpr std::string_view deleted_mark = ".deleted-";
constexpr std::size_t longest_name_bytes = 400;

/// The numbers that follow `prefix` in the names of the runs' folder, in order.
std::vector<std::int64_t> numbers_after(std::string_view prefix) {
  constexpr std::int64_t greatest = 1'000'000'000'000;
  std::vector<std::int64_t> numbers;
  if (!is_within_root(runs_folder)) return numbers;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(runs_folder, absent)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    const std::int64_t number = parse_integer(name.substr(prefix.size())).value_or(0);
    if (number > 0 && number < greatest && name == fmt::format("{}{}", prefix, number))
      numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::int64_t modified_s(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_mtime : 0;
}

}  // namespace

RunFolder::RunFolder(std::int64_t number)
    : number_(number), path_(fs::path(runs_folder) / std::to_string(number)) {}

bool RunFolder::is_own_file(const std::string& name) {
  return name == job_name || name == record_name || name == log_name || name == report_name ||
         name == map_name;
}

std::vector<RunFolder> RunFolder::all() {
  std::vector<RunFolder> runs;
  for (const std::int64_t number : numbers_after("")) {
    RunFolder run(number);
    // Any other folder is the user's own, and must never be offered for deleting.
    if (!fs::is_symlink(run.path_) && run.has(job_name)) runs.push_back(std::move(run));
  }
  return runs;
}

RunFolder RunFolder::find(const std::string& number) {
  for (const RunFolder& run : all()) {
    if (std::to_string(run.number_) == number) return run;
  }
  throw Error("there is no run " + excerpt(number));
}

RunFolder RunFolder::next() {
  require_within_root(runs_folder);
  std::int64_t latest = 0;
  for (const std::string_view prefix : {std::string_view(), deleted_mark}) {
    for (const std::int64_t number : numbers_after(prefix)) latest = std::max(latest, number);
  }
  return RunFolder(latest + 1);
}

bool RunFolder::has(const char* name) const {
  std::error_code unreachable;
  return fs::is_regular_file(fs::symlink_status(path_ / name, unreachable));
}

Json RunFolder::read(const char* name) const {
  Json json = Json::parse(read_whole_file(path_ / name), nullptr, false, true);
  if (!json.is_object()) throw Error((path_ / name).string() + " is damaged");
  return json;
}

void RunFolder::write(const char* name, const Json& json) const {
  OutputFile file(path_ / name);
  file.write(text_of(json, 2) + "\n");
  file.publish();
}

/// The folders of version 1.0 have none.
Json RunFolder::record() const {
  if (!has(record_name))
    return {{"run_format", run_format}, {"started", modified_s(path_ / job_name)}};
  Json record = read(record_name);
  if (record.value("run_format", 0) != run_format)
    throw Error(path_.string() + " has a format that this version of geoshard does not know");
  return record;
}

bool RunFolder::is_running() const { return has(log_name) && is_still_writing(path_ / log_name); }

std::string RunFolder::state(const Json& record, const Json& job_file) const {
  const bool is_cancelled = record.value("cancelled", false);
  if (is_running()) return is_cancelled ? "cancelling" : "running";
  if (is_cancelled) return "cancelled";
  // A job writes these two last.
  if (has(report_name) && (has(map_name) || !job_file.contains("map"))) return "done";
  return has(log_name) ? "failed" : "unfinished";
}

Json RunFolder::outline() const {
  Json outline = {
      {"number", number_}, {"name", ""}, {"started", 0}, {"job_file", {{"job", "unknown"}}}};
  try {
    const Json job_file = read(job_name);
    static_cast<void>(job_file.at("job").get<std::string>());
    outline["job_file"] = job_file;
    const Json stored = record();
    outline["name"] = stored.value("name", "");
    outline["started"] = stored.value("started", std::int64_t{0});
    outline["state"] = state(stored, job_file);
  } catch (const Error& error) {
    outline.update({{"state", "unreadable"}, {"fault", error.what()}});
  } catch (const Json::exception&) {
    outline.update({{"state", "unreadable"}, {"fault", path_.string() + " is damaged"}});
  }
  return outline;
}

Json RunFolder::files() const {
  std::vector<fs::path> paths(fs::directory_iterator(path_), {});
  std::ranges::sort(paths);
  Json files = Json::array();
  for (const fs::path& path : paths) {
    const std::string name = path.filename();
    if (name.starts_with('.') || name == record_name || !has(name.c_str())) continue;
    std::error_code removed;
    files.push_back({{"path", path.string()},
                     {"size", fs::file_size(path, removed)},
                     {"is_own", is_own_file(name)},
                     {"is_table", !is_own_file(name) && format_ending(name) != nullptr}});
  }
  return files;
}

Json RunFolder::details() const {
  Json details = outline();
  details["log"] = read_run_log(has(log_name) ? path_ / log_name : "");
  details["files"] = files();
  details["report"] = nullptr;
  try {
    if (has(report_name)) details["report"] = read(report_name);
  } catch (const Error& error) {
    details["fault"] = error.what();
  }
  // Version 1.0 kept the ranks in the report alone.
  if (details["report"].contains("ranks") && !has(log_name))
    details["job_file"]["ranks"] = details["report"]["ranks"];
  return details;
}

void RunFolder::start(const Json& job_file, const std::vector<std::string>& command) const {
  std::error_code failure;
  if (!fs::create_directories(path_, failure)) {
    throw Error("cannot make the folder " + path_.string() + ": " +
                (failure ? failure.message() : "another server has just made it"));
  }
  try {
    Json record = {{"run_format", run_format}, {"started", std::time(nullptr)}};
    write(record_name, record);
    write(job_name, job_file);
    record["process"] = start_detached(command, path_ / log_name);
    write(record_name, record);
  } catch (const Error&) {
    if (!is_running()) fs::remove_all(path_, failure);
    throw;
  }
}

void RunFolder::rename(const std::string& name) const {
  if (name.size() > longest_name_bytes) throw Error("the name is too long");
  Json stored = record();
  stored["name"] = trim(name);
  write(record_name, stored);
}

void RunFolder::cancel() const {
  Json stored = record();
  if (!is_running()) return;
  if (!terminate_writer(stored.value("process", 0), path_ / log_name)) {
    if (stored.value("cancelled", false) || !is_running()) return;
    throw Error("the run is not a process of this user on this host",
                "cancel it in the workbench that started it");
  }
  stored["cancelled"] = true;
  write(record_name, stored);
}

void RunFolder::remove() const {
  if (is_running()) throw Error("the run is under way", "cancel it first");
  // The run goes at once, even if its files take a while. Its number stays taken, or a job that
  // names one of its outputs could later read another run's.
  const bool is_latest = next().number_ == number_ + 1;
  const fs::path grave = fs::path(runs_folder) / fmt::format("{}{}", deleted_mark, number_);
  fs::rename(path_, grave);
  fs::remove_all(grave);
  if (is_latest) fs::create_directory(grave);
}

}  // namespace geoshard::web::workbench
