#include "cli/job_files/job_progress.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "io/bytes/byte_stream.hpp"
#include "io/bytes/output_file.hpp"
#include "io/bytes/pipe.hpp"
#include "io/formats/file_stamp.hpp"
#include "io/write/parts.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;
using enum Option::Kind;

constexpr std::string_view heading = "geoshard finished jobs, format 2";
constexpr std::string_view heading_without_stamps = "geoshard finished jobs, format 1";

/// A hash stands for the options, so that none of their text is stored.
std::string describe(const Command& command) {
  std::string options;
  for (const Option& option : command.options().all()) {
    for (const std::string& value : option.given) put_sized(options, option.name + "=" + value);
  }
  return fmt::format("{:016x} {}", hash_bytes(options), command.name());
}

}  // namespace

std::size_t JobProgress::resume() {
  if (!fs::exists(path_)) return 0;
  const std::vector<std::string> earlier = split(read_whole_file(path_), '\n');
  for (std::size_t job = 0; job < jobs_.size() && job + 1 < earlier.size(); ++job) {
    const std::string now = line(job, input_stamp(job));
    const bool stands = earlier[0] == heading_without_stamps
                            ? earlier[job + 1] == describe(*jobs_[job]) && is_up_to_date(job)
                            : earlier[0] == heading && earlier[job + 1] == now;
    if (!stands) break;
    lines_.push_back(now);
  }
  return lines_.size();
}

void JobProgress::start_next() { next_input_stamp_ = input_stamp(lines_.size()); }

void JobProgress::finish_next() {
  lines_.push_back(line(lines_.size(), next_input_stamp_));
  OutputFile file(path_);
  file.write(fmt::format("{}\n{}\n", heading, fmt::join(lines_, "\n")));
  file.publish();
}

std::vector<std::string> JobProgress::files(std::size_t job, Option::Kind kind) const {
  std::vector<std::string> all;
  for (const Option& option : jobs_[job]->options().all()) {
    // A run that has nothing to put there writes neither.
    if (option.kind != kind || option.name == "rejects" || option.name == "set-aside") continue;
    for (const std::string& file : files_of(option)) {
      const std::vector<std::string> parts =
          kind == output_path ? parts_of(file) : std::vector<std::string>();
      all.insert(all.end(), parts.begin(), parts.end());
      if (parts.empty() || fs::exists(file)) all.push_back(file);
    }
  }
  return all;
}

std::uint64_t JobProgress::input_stamp(std::size_t job) const {
  std::string state;
  for (const std::string& file : files(job, input_path)) {
    put_sized(state, file);
    put(state, stamp_of(file));
  }
  // Nothing tells whether a pipe will bring the same again.
  for (const Option& option : jobs_[job]->options().all()) {
    if (option.kind == input_path && std::ranges::any_of(option.given, is_pipe))
      put(state, std::random_device()());
  }
  return hash_bytes(state);
}

// Outputs only have to exist. A later job may add to a store, and a user may have mended a row.
std::string JobProgress::line(std::size_t job, std::uint64_t inputs) const {
  std::string outputs;
  for (const std::string& file : files(job, output_path)) {
    if (fs::exists(file)) put_sized(outputs, file);
  }
  return fmt::format("{:016x} {:016x} {}", inputs, hash_bytes(outputs), describe(*jobs_[job]));
}

// Format 1 has no stamps, so the files' times decide, as they do for make.
bool JobProgress::is_up_to_date(std::size_t job) const {
  fs::file_time_type finished = fs::last_write_time(path_);
  for (const std::string& output : files(job, output_path)) {
    if (!fs::exists(output)) return false;
    finished = std::min(finished, fs::last_write_time(output));
  }
  std::vector<std::string> inputs = files(job, input_path);
  for (const Option& option : jobs_[job]->options().all()) {
    // A folder's own time tells that a file has left it.
    if (option.kind != input_path) continue;
    std::ranges::copy_if(option.given, std::back_inserter(inputs),
                         [](const std::string& path) { return fs::is_directory(path); });
  }
  return std::ranges::all_of(inputs, [&](const std::string& input) {
    return fs::exists(input) && fs::last_write_time(input) <= finished;
  });
}

}  // namespace geoshard
