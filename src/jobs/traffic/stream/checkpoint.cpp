#include "jobs/traffic/stream/checkpoint.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/output_file.hpp"
#include "jobs/traffic/durable_file.hpp"

namespace geoshard::traffic {
namespace {

// The file is this line with the version, a hash of the rest, the settings and the state.
constexpr std::string_view format_name = "geoshard traffic checkpoint ";

constexpr const char* start_over = "to start over, give an empty --checkpoint folder";

[[noreturn]] void fail(const std::string& folder) {
  throw Error(fmt::format("cannot use the checkpoint folder {}: {}", folder, system_message()));
}

}  // namespace

Checkpoint::Checkpoint(std::string folder, std::vector<Setting> settings)
    : folder_(std::move(folder)), path_(folder_ + "/checkpoint"), settings_(std::move(settings)) {
  std::error_code seen_by_fopen;
  std::filesystem::path made =
      std::filesystem::weakly_canonical(std::filesystem::absolute(folder_), seen_by_fopen);
  std::vector<std::filesystem::path> absent;
  for (; !made.empty() && !std::filesystem::exists(made, seen_by_fopen); made = made.parent_path())
    absent.push_back(made);
  std::filesystem::create_directories(folder_, seen_by_fopen);
  lock_.reset(std::fopen((folder_ + "/lock").c_str(), "a"));
  if (!lock_) fail(folder_);
  for (const std::filesystem::path& one : absent) sync_folder_of(one);
  // The ranks of a killed run take a moment to go.
  for (int tries = 1; flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (errno != EWOULDBLOCK) fail(folder_);
    if (tries == 30) throw Error("another run is using the checkpoint folder " + folder_);
    usleep(100'000);
  }
}

std::optional<Checkpoint::Saved> Checkpoint::load() const {
  if (!std::filesystem::exists(path_)) return std::nullopt;
  std::string content(std::filesystem::file_size(path_), '\0');
  if (!std::ifstream(path_, std::ios::binary).read(content.data(), std::ssize(content)))
    fail(folder_);
  const std::size_t head_bytes = format_name.size() + 2;
  if (!content.starts_with(format_name) || content.size() < head_bytes + sizeof(std::uint64_t)) {
    throw Error(path_ + " is damaged, or is no checkpoint", start_over);
  }
  ByteReader reader(Bytes(content).substr(format_name.size()));
  const int version = reader.get<char>() - '0';
  if (reader.get<char>() != '\n' || version < 1 || version > format_version) {
    throw Error(path_ + " has a format that this version of geoshard cannot read", start_over);
  }
  if (const auto hash = reader.get<std::uint64_t>(); hash != hash_bytes(reader.rest())) {
    throw Error(path_ + " is damaged", start_over);
  }
  check_settings(reader, version);
  return Saved{version, std::string(reader.rest())};
}

void Checkpoint::check_settings(ByteReader& saved, int version) const {
  for (const auto& [name, value, since_version] : settings_) {
    if (version < since_version) continue;
    if (const Bytes before = saved.sized(); before != value) {
      throw Error(fmt::format("{} was saved with {} {}, not {}", path_, name, excerpt(before),
                              excerpt(value)),
                  fmt::format("resume with the same settings or, {}", start_over));
    }
  }
}

void Checkpoint::save(Bytes state) {
  if (state == latest_state_) return;
  std::string body;
  for (const auto& setting : settings_) put_sized(body, setting.value);
  body += state;

  const std::string next_path = path_ + ".next";
  DurableFile next(next_path, 0);
  next.write(fmt::format("{}{}\n{}", format_name, format_version, bytes_of(hash_bytes(body))));
  next.write(body);
  next.sync();
  if (std::rename(next_path.c_str(), path_.c_str()) != 0) fail(folder_);

  // The new name must be on disk before any result that relies on it goes out.
  sync_folder_of(path_);
  latest_state_ = state;
}

}  // namespace geoshard::traffic
