#include "io/read/files/versioned_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "core/url.hpp"
#include "geoshard/error.hpp"
#include "io/formats/json/json_cursor.hpp"
#include "io/formats/json/json_records.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& table, const std::string& what) {
  throw Error(fmt::format("{} is {}, so its files may hold rows that were removed or replaced",
                          table.string(), what),
              "export the table's current version as plain Parquet");
}

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

void replay_action(std::string_view action, const fs::path& table, std::set<std::string>& files) {
  const auto file_of = [&table](std::string_view about) {
    const std::string encoded = json_text(about, "path");
    const std::optional<std::string> path = percent_decoded(encoded);
    if (!path) refuse(table, "a Delta table whose log has the malformed path " + excerpt(encoded));
    return (table / *path).lexically_normal();
  };
  if (const auto added = json_member(action, "add"); added.starts_with('{')) {
    if (json_member(added, "deletionVector").starts_with('{')) {
      refuse(table, "a Delta table with deletion vectors");
    }
    files.insert(file_of(added));
  } else if (const auto removed = json_member(action, "remove"); removed.starts_with('{')) {
    files.erase(file_of(removed));
  }
}

std::set<std::string> replay_delta_log(const fs::path& table) {
  std::vector<fs::path> commits;
  for (const auto& entry : fs::directory_iterator(table / "_delta_log")) {
    const fs::path& name = entry.path();
    if (name.extension() == ".json" && parse_integer(name.stem().string())) commits.push_back(name);
  }
  std::ranges::sort(commits);
  if (commits.empty() || parse_integer(commits.back().stem().string()) != std::ssize(commits) - 1) {
    refuse(table, "a Delta table whose early log is gone");
  }
  std::set<std::string> files;
  const auto replay = [&](const JsonRecord& record) {
    replay_action(record.text, table, files);
    return true;
  };
  for (const fs::path& commit : commits) {
    ReadExtent extent;
    walk_json(ByteSource(commit), "", {}, JsonList::other,
              {replay, [](std::string_view, std::string_view) {}}, extent, {});
  }
  return files;
}

bool is_iceberg_table(const fs::path& folder) {
  std::error_code absent;
  return is_there(folder / "data") &&
         std::ranges::any_of(fs::directory_iterator(folder / "metadata", absent),
                             [](const fs::directory_entry& entry) {
                               return entry.path().string().ends_with(".metadata.json");
                             });
}

}  // namespace

bool VersionedTables::is_superseded(const std::string& file) {
  const fs::path path = fs::absolute(file);
  const fs::path folder = fs::weakly_canonical(path.parent_path());
  const Files* const current = current_files(folder);
  return current != nullptr && is_there(path) && !current->contains(folder / path.filename());
}

void VersionedTables::require_whole(const std::string& path) {
  if (!is_there(fs::path(path) / "_delta_log")) return;
  for (const std::string& file : *current_files(fs::canonical(path))) {
    if (is_there(file)) continue;
    throw Error(path + ": the Delta table's file " + file + " is missing", "copy the table again");
  }
}

const VersionedTables::Files* VersionedTables::current_files(const std::string& folder) {
  const auto known = table_of_folder_.find(folder);
  if (known != table_of_folder_.end()) return known->second;
  const fs::path place(folder);
  if (is_there(place / ".hoodie")) refuse(place, "a Hudi table");
  if (is_iceberg_table(place)) refuse(place, "an Iceberg table");
  const Files* files = nullptr;
  if (is_there(place / "_delta_log")) {
    files = &(tables_[folder] = replay_delta_log(place));
  } else if (place.has_relative_path()) {
    files = current_files(place.parent_path());
  }
  return table_of_folder_[folder] = files;
}

}  // namespace geoshard
