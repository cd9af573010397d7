#include "io/write/parts.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/numbers/number.hpp"
#include "io/write/replacement.hpp"
#include "mpi/messages.hpp"

namespace geoshard {

namespace fs = std::filesystem;

std::string part_path(const std::string& path, int rank) {
  return with_infix(path, fmt::format("part-{:05}", rank));
}

std::vector<std::string> parts_of(const std::string& path) {
  const std::string start = fs::path(without_endings(path)).filename().string() + ".part-";
  std::vector<int> numbers;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), no_folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(start) || !entry.is_regular_file(no_folder)) continue;
    const std::string rest = name.substr(start.size());
    const auto number = static_cast<int>(parse_integer(rest.substr(0, rest.find('.'))).value_or(0));
    if (fs::path(part_path(path, number)).filename() == name) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  std::vector<std::string> parts(numbers.size());
  std::ranges::transform(numbers, parts.begin(), [&](int rank) { return part_path(path, rank); });
  return parts;
}

// Where the ranks share the folder, rank 0 does it all, so that no other's death can stop it
// midway.
void publish_parts_at_end(Job& job, const std::string& path, Drafts own_files) {
  const Comm& comm = job.comm();
  std::vector<std::pair<std::string, std::string>> own_names;
  for (const auto& file : own_files) own_names.emplace_back(file->path(), file->target());
  Drafts files;
  for (const auto& names_of_rank : gather(comm, own_names)) {
    for (const auto& [draft, target] : names_of_rank) {
      files.push_back(std::make_unique<Draft>(draft, target));
    }
  }
  const auto is_unseen = [](const auto& file) { return access(file->path().c_str(), F_OK) != 0; };
  const bool is_shared = !comm.any(std::ranges::any_of(files, is_unseen));
  if (!is_shared) std::swap(files, own_files);
  for (const auto& of_another_owner : own_files) of_another_owner->release();
  if (is_shared && !comm.is_root()) return;
  job.publish_at_end(std::make_unique<Replacement>(
      path, [path] { return parts_of(path); }, std::move(files), is_shared ? nullptr : &comm));
}

}  // namespace geoshard
