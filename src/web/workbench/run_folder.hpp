#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "web/workbench/json.hpp"

namespace geoshard::web::workbench {

/// The folder geoshard-runs/N, which holds all that is known of a run: the server remembers
/// nothing. docs/workbench.md has its format.
class RunFolder {
 public:
  static constexpr const char* report_name = "report.json";
  static constexpr const char* map_name = "map.html";

  static bool is_own_file(const std::string& name);

  /// Oldest first.
  static std::vector<RunFolder> all();

  /// Throws unless there is a run of that number.
  static RunFolder find(const std::string& number);

  /// One whose number no run has had. `start` makes the folder.
  static RunFolder next();

  std::int64_t number() const { return number_; }
  const std::filesystem::path& path() const { return path_; }
  bool is_running() const;

  /// Its `number`, `name`, `started`, `state` and `job_file`. A folder that cannot be read has the
  /// state "unreadable" and a `fault`.
  Json outline() const;

  /// The outline, with the `log`, the `files` and the `report`.
  Json details() const;

  void start(const Json& job_file, const std::vector<std::string>& command) const;
  void rename(const std::string& name) const;
  void cancel() const;
  void remove() const;

 private:
  explicit RunFolder(std::int64_t number);

  bool has(const char* name) const;
  Json read(const char* name) const;
  void write(const char* name, const Json& json) const;
  Json record() const;
  std::string state(const Json& record, const Json& job_file) const;
  Json files() const;

  std::int64_t number_;
  std::filesystem::path path_;
};

}  // namespace geoshard::web::workbench
