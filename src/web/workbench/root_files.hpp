#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "core/system/child_process.hpp"
#include "web/workbench/json.hpp"

/// What the file chooser learns of the root folder.
namespace geoshard::web::workbench {

/// The `entries` whose names contain `part`, and how many `more` there are. Only a file has a size.
Json list_folder(const std::string& path, const std::string& part);

/// Throws unless the path names a file within the root.
std::string existing_file(const std::string& path);

/// Runs `geoshard inspect`, which reads a whole file. So each call ends the one before it.
class Inspector {
 public:
  explicit Inspector(std::string program) : program_(std::move(program)) {}

  std::string findings(const std::string& path);

 private:
  std::string program_;
  std::mutex mutex_;
  std::weak_ptr<ChildProcess> latest_;
};

}  // namespace geoshard::web::workbench
