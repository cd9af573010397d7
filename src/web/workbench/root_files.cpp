#include "web/workbench/root_files.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "web/workbench/confinement.hpp"

namespace geoshard::web::workbench {

namespace fs = std::filesystem;

Json list_folder(const std::string& path, const std::string& part) {
  constexpr std::size_t most_listed = 2000;
  require_within_root(path);
  std::error_code failure;
  const fs::directory_iterator folder(fs::path(".") / path, failure);
  if (failure) throw Error("cannot open the folder " + excerpt(path) + ": " + failure.message());

  std::vector<std::pair<bool, std::string>> found;
  for (const auto& entry : folder) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || lower_case(name).find(lower_case(part)) == std::string::npos)
      continue;
    if (entry.is_symlink(failure) && !is_within_root(entry.path())) continue;
    const bool is_file = entry.is_regular_file(failure);
    if (is_file || entry.is_directory(failure)) found.emplace_back(is_file, name);
  }
  // Only to cut the list at a sensible place: the page sorts by the reader's language.
  std::ranges::sort(found, [](const auto& a, const auto& b) {
    return a.first != b.first ? b.first : strverscmp(a.second.c_str(), b.second.c_str()) < 0;
  });

  Json entries = Json::array();
  for (const auto& [is_file, name] : found) {
    if (entries.size() == most_listed) break;
    entries.push_back({{"name", name}});
    if (is_file) entries.back()["size"] = fs::file_size(fs::path(path) / name, failure);
  }
  return {{"entries", entries}, {"more", found.size() - entries.size()}};
}

std::string existing_file(const std::string& path) {
  require_within_root(path);
  if (!fs::is_regular_file(path)) throw Error("there is no file " + excerpt(path));
  return path;
}

std::string Inspector::findings(const std::string& path) {
  require_input_within_root(path);
  const auto process =
      std::make_shared<ChildProcess>(std::vector<std::string>{program_, "inspect", "./" + path});
  {
    const std::lock_guard lock(mutex_);
    if (const auto earlier = std::exchange(latest_, process).lock()) earlier->terminate();
  }
  std::string printed;
  while (process->read_more(printed)) {
  }
  return printed;
}

}  // namespace geoshard::web::workbench
