#include "web/workbench/confinement.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "web/http_server.hpp"

namespace geoshard::web {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> matches_of(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

void require_contents_within_root(const fs::path& path) {
  require_within_root(path);
  if (fs::is_directory(path)) {
    for (const auto& entry :
         fs::recursive_directory_iterator(path, fs::directory_options::follow_directory_symlink)) {
      if (entry.is_symlink()) require_within_root(entry.path());
    }
    return;
  }
  // A Shapefile's other files are read with it, and so is a database's journal.
  const std::string stem = lower_case(path.stem().string()) + ".";
  for (const auto& entry : fs::directory_iterator(fs::path(".") / path.parent_path())) {
    if (entry.is_symlink() && lower_case(entry.path().filename().string()).starts_with(stem)) {
      require_within_root(entry.path());
    }
  }
}

}  // namespace

bool is_within_root(const std::string& path) {
  const fs::path relative(path);
  if (relative.is_absolute() || std::ranges::count(relative, "..") > 0 ||
      path.find('\0') != std::string::npos || path.find("://") != std::string::npos) {
    return false;
  }
  const fs::path root = fs::current_path();
  std::error_code unreachable;
  const fs::path place = fs::weakly_canonical(root / relative, unreachable);
  return !unreachable && std::ranges::mismatch(root, place).in1 == root.end();
}

void require_within_root(const std::string& path) {
  if (!is_within_root(path)) throw Forbidden(excerpt(path) + " is not within the root folder");
}

void require_input_within_root(const std::string& path) {
  require_within_root(path);
  const auto files = fs::exists(path) ? std::vector{path} : matches_of(path);
  if (files.empty()) throw Error("there is no file " + excerpt(path));
  for (const std::string& file : files) require_contents_within_root(file);
}

}  // namespace geoshard::web
