#pragma once

#include <functional>
#include <string>

#include "engine/job.hpp"
#include "geoshard/options.hpp"
#include "web/drawing.hpp"
#include "web/report.hpp"

namespace geoshard::web {

/// Reads the input flags among a run's options; those that start with the prefix come first.
using InputSettings = std::function<InputOptions(const GivenOptions&, const std::string& prefix)>;

/// A finished run, whose files this rank alone reads again.
struct Run {
  /// The files that were read in that role, with the run's input flags, which those that start
  /// with `prefix` override.
  InputOptions input(const std::string& role, const std::string& prefix = {}) const;

  /// Call after reading an input again: a map of other data than the run's would mislead.
  void require_unchanged(const std::string& role) const;

  Job& job;
  const Report& report;
  const InputSettings& settings;
};

/// Its outputs, with the shapes that only its inputs have.
Drawing drawing_of_report(const Report& report, const InputSettings& settings);

}  // namespace geoshard::web
