#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace geoshard {

/// The file that tells which jobs of a list have finished. Only rank 0 uses it.
class JobProgress {
 public:
  JobProgress(std::string path, std::span<const std::unique_ptr<Command>> jobs)
      : path_(std::move(path)), jobs_(jobs) {}

  /// How many of the first jobs an earlier run finished with the same options and inputs, and with
  /// outputs that are still there.
  std::size_t resume();

  void start_next();
  void finish_next();

 private:
  std::vector<std::string> files(std::size_t job, Option::Kind kind) const;
  std::uint64_t input_stamp(std::size_t job) const;
  std::string line(std::size_t job, std::uint64_t inputs) const;
  bool is_up_to_date(std::size_t job) const;

  std::string path_;
  std::span<const std::unique_ptr<Command>> jobs_;
  std::vector<std::string> lines_;
  std::uint64_t next_input_stamp_ = 0;
};

}  // namespace geoshard
