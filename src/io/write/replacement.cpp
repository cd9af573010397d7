#include "io/write/replacement.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/formats/file_stamp.hpp"
#include "io/formats/shapefile_names.hpp"

namespace geoshard {

namespace fs = std::filesystem;

Replacement::Replacement(std::string path, OldDatasets old_datasets, Drafts drafts,
                         const Comm* peers)
    : path_(std::move(path)),
      old_datasets_(std::move(old_datasets)),
      drafts_(std::move(drafts)),
      peers_(peers) {}

void Replacement::prepare() {
  for (const auto& draft : drafts_) {
    const std::string& target = draft->target();
    if (fs::is_directory(target)) throw Error("cannot write " + target + ": it is a folder");
    if (fs::exists(target) && access(target.c_str(), W_OK) != 0) {
      const std::string reason = system_message();
      throw Error("cannot write " + target + ": " + reason);
    }
  }
}

void Replacement::publish() {
  std::vector<std::string> named;
  try {
    for (const std::string& file : old_files()) set_aside(file);
    if (peers_ != nullptr) peers_->barrier();
    // Nothing slow belongs here: a launcher kills this rank soon after another has died.
    for (const auto& draft : std::views::reverse(drafts_)) {
      draft->rename_to_target();
      named.push_back(draft->target());
    }
  } catch (const Error&) {
    for (const std::string& file : std::views::reverse(named)) unlink(file.c_str());
    put_old_files_back();
    throw;
  }
  set_aside_.clear();
  sync_folder_of(path_);
}

std::vector<std::string> Replacement::old_files() const {
  std::vector<std::string> files;
  for (const std::string& dataset : old_datasets_()) {
    const fs::path place = fs::weakly_canonical(dataset);
    const bool is_replaced_through_link =
        fs::is_symlink(dataset) &&
        std::ranges::any_of(drafts_, [&](const auto& own) { return own->target() == place; });
    const std::string name = is_replaced_through_link ? place.string() : dataset;
    std::ranges::copy(files_of_dataset(name), std::back_inserter(files));
    std::ranges::copy(files_derived_from_shapefile(name), std::back_inserter(files));
  }
  std::erase_if(files, [](const std::string& file) { return fs::is_directory(file); });
  return files;
}

void Replacement::set_aside(const std::string& file) {
  auto aside = std::make_unique<Draft>(file);
  if (std::rename(file.c_str(), aside->path().c_str()) == 0) {
    set_aside_.push_back(std::move(aside));
  } else if (errno != ENOENT) {
    const std::string reason = system_message();
    throw Error("cannot replace " + file + ": " + reason);
  }
}

void Replacement::put_old_files_back() {
  for (const auto& file : std::views::reverse(set_aside_)) file->rename_to_target();
}

}  // namespace geoshard
