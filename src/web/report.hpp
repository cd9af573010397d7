#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "geoshard/summary.hpp"

namespace geoshard::web {

constexpr int report_format = 1;

/// The values of each option that a run was given.
using GivenOptions = std::map<std::string, std::vector<std::string>>;

/// What maps use of a `--report`.
struct Report {
  /// `path` is where the text is from.
  static Report parse(const std::string& path, const std::string& text);

  /// The last value, or nothing.
  std::string option(const std::string& name) const;
  bool has(const std::string& name) const { return options.contains(name); }
  std::uint64_t count(const std::string& name) const;
  std::uint64_t rows_read(const std::string& role) const;

  /// A file that it names: where the run had it, or else beside the report. Throws if it is gone.
  std::string locate(const std::string& file) const;

  std::string path;
  std::string json;  ///< Without the working folder, as pages are passed on.
  std::string job;
  std::string working_folder;
  GivenOptions options;
  std::map<std::string, std::uint64_t> counts;
  std::map<std::string, std::string> facts;
  std::vector<Summary::File> inputs;
  std::vector<Summary::File> outputs;
};

}  // namespace geoshard::web
