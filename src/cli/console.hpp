#pragma once

#include <exception>
#include <set>
#include <span>
#include <string>

#include "geoshard/options.hpp"
#include "geoshard/summary.hpp"

namespace geoshard {

/// Shows progress on standard error: a bar on a terminal, plain lines in a log, or JSON lines.
class ProgressDisplay {
 public:
  /// A quiet one shows warnings only.
  explicit ProgressDisplay(bool quiet);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { erase_bar(); }

  void show(const Progress& progress);

 private:
  void erase_bar();

  bool quiet_;
  bool is_terminal_;
  bool shows_bar_ = false;
  double start_s_;
  double latest_line_s_ = 0;
  std::string phase_;
  std::set<std::string> warnings_;
};

/// The facts and the counts that are not technical, a line each.
std::string format_findings(const Summary& summary);

void print_summary(const std::string& job, const Summary& summary);
void print_error(const std::exception& error, std::span<const std::string> arguments);

}  // namespace geoshard
