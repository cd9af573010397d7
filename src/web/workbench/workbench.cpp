#include "web/workbench/workbench.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <mutex>

#include "geoshard/error.hpp"
#include "io/formats/registry.hpp"
#include "web/http_server.hpp"
#include "web/page.hpp"
#include "web/workbench/job_forms.hpp"
#include "web/workbench/root_files.hpp"
#include "web/workbench/run_folder.hpp"

namespace geoshard::web {
namespace workbench {
namespace {

namespace fs = std::filesystem;

constexpr const char* html_type = "text/html; charset=utf-8";

std::string parameter(const Request& request, const std::string& name) {
  return request.query.contains(name) ? request.query.at(name) : "";
}

std::optional<RunFolder> run_under_way() {
  for (const RunFolder& run : RunFolder::all()) {
    if (run.is_running()) return run;
  }
  return std::nullopt;
}

void require_unread(const RunFolder& run) {
  const auto reader = run_under_way();
  if (!reader || reader->number() == run.number()) return;
  const Json outline = reader->outline();
  for (const Json& values : outline.at("job_file")) {
    for (const Json& value : values) {
      if (!value.is_string()) continue;
      const std::string path = fs::path(value.get<std::string>()).lexically_normal();
      if ((path + "/").starts_with(run.path().string() + "/"))
        throw Error(fmt::format("run {} is reading its files", reader->number()));
    }
  }
}

/// A browser keeps the forms under the server's port, so a folder asks for the same one each time.
int usual_port_of(const fs::path& root) {
  constexpr int first = 11'000;  // Browsers refuse some ports up to 10,080.
  constexpr std::size_t count = 20'000;
  return first + static_cast<int>(std::hash<std::string>()(root) % count);
}

class Workbench {
 public:
  explicit Workbench(const std::string& description) : forms_(description) {}

  Response handle(const Request& request) {
    const std::string& route = request.route;
    const std::string path = parameter(request, "path");
    if (route == "GET /") return {.type = html_type, .body = workbench_page()};
    if (route == "GET /setup") return {.body = text_of(setup())};
    if (route == "GET /files")
      return {.body = text_of(list_folder(path, parameter(request, "part")))};
    if (route == "GET /inspect") return {.body = text_of(inspector_.findings(path))};
    if (route == "GET /download")
      return {.type = "application/octet-stream", .file = existing_file(path)};

    const std::lock_guard lock(mutex_);
    if (route == "GET /runs") return {.body = text_of(outlines())};
    if (route == "POST /start") return start(Json::parse(request.body));
    return handle_run(request, RunFolder::find(parameter(request, "run")));
  }

 private:
  Response handle_run(const Request& request, const RunFolder& run) const {
    const std::string& route = request.route;
    if (route == "GET /run") return {.body = text_of(details(run))};
    if (route == "GET /map")
      return {.type = html_type, .file = existing_file(run.path() / RunFolder::map_name)};
    if (route == "POST /cancel") {
      run.cancel();
    } else if (route == "POST /rename") {
      run.rename(Json::parse(request.body).at("name"));
    } else if (route == "POST /delete") {
      require_unread(run);
      run.remove();
    } else {
      throw Error("there is no such page");
    }
    return {.body = "null"};
  }

  Json setup() const {
    return {{"root", fs::current_path().string()},
            {"formats", table_format_names()},
            {"jobs", forms_.jobs()}};
  }

  static Json outlines() {
    Json runs = Json::array();
    for (const RunFolder& run : RunFolder::all()) runs.push_back(run.outline());
    return runs;
  }

  Json details(const RunFolder& run) const {
    Json details = run.details();
    details["arguments"] = forms_.arguments_for(details.at("job_file"));
    return details;
  }

  Response start(const Json& wish) const {
    if (const auto other = run_under_way())
      throw Error(fmt::format("run {} is under way", other->number()), "wait for it, or cancel it");
    const RunFolder run = RunFolder::next();
    try {
      const Json job_file = forms_.job_file(wish.at("job"), wish.at("options"), run.path());
      std::vector<std::string> command = forms_.arguments_for(job_file);
      command.insert(command.begin(), program_);
      run.start(job_file, command);
    } catch (const RefusedField& refusal) {
      const Json error = {{"message", refusal.what()}, {"options", Json::array({refusal.option})}};
      return {.body = text_of(error), .status = 422};
    }
    return {.body = text_of(run.number())};
  }

  JobForms forms_;
  std::string program_ = fs::read_symlink("/proc/self/exe").replace_filename("geoshard");
  Inspector inspector_{program_};
  std::mutex mutex_;
};

}  // namespace
}  // namespace workbench

void run_workbench(const std::string& root, std::optional<int> port,
                   const std::string& description) {
  std::error_code failure;
  std::filesystem::current_path(root, failure);
  if (failure) throw Error("cannot open the folder " + root + ": " + failure.message());
  const std::filesystem::path folder = std::filesystem::current_path();
  workbench::Workbench workbench(description);
  serve_http(
      {.number = port.value_or(workbench::usual_port_of(folder)), .is_required = port.has_value()},
      [&workbench](const Request& request) { return workbench.handle(request); },
      [&folder](const std::string& address) {
        fmt::print(stderr, "Serving {} until Ctrl-C. Open this address, and keep it to yourself:\n",
                   folder.string());
        fmt::print("{}\n", address);
        std::fflush(stdout);
      });
  if (const auto run = workbench::run_under_way()) {
    fmt::print(stderr, "Run {} goes on. Serve this folder again to follow or cancel it.\n",
               run->number());
  }
}

}  // namespace geoshard::web
