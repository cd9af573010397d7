#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/json_lines.hpp"
#include "core/numbers/quantity.hpp"
#include "core/system/clock.hpp"
#include "core/system/terminal.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

constexpr double seconds_between_log_lines = 2;
constexpr std::size_t bar_width = 24;

std::string line_of(std::string name, std::string_view value) {
  std::ranges::replace(name, '_', ' ');
  return fmt::format("  {:<24} {}\n", printable(name), printable(value));
}

}  // namespace

ProgressDisplay::ProgressDisplay(bool quiet)
    : quiet_(quiet), is_terminal_(isatty(STDERR_FILENO) != 0), start_s_(wall_clock_s()) {}

void ProgressDisplay::erase_bar() {
  if (shows_bar_) std::fputs("\r\033[K", stderr);
  shows_bar_ = false;
}

void ProgressDisplay::show(const Progress& progress) {
  if (!progress.warning.empty()) {
    erase_bar();
    // A job that starts over gives its warnings again.
    if (!warnings_.insert(progress.warning).second) return;
    if (json_lines::are_wanted()) return json_lines::tell_warning(progress.warning);
    return tell("warning: " + printable(progress.warning) + "\n");
  }
  if (quiet_) return;
  const double elapsed_s = wall_clock_s() - start_s_;
  if (json_lines::are_wanted()) return json_lines::tell_progress(progress, elapsed_s);
  std::string state = progress.detail.empty() ? "" : " " + progress.detail;
  if (progress.fraction) state = fmt::format(" {:.0f}%{}", 100 * *progress.fraction, state);
  if (is_terminal_) {
    const std::string done(static_cast<std::size_t>(progress.fraction.value_or(0) * bar_width),
                           '#');
    const std::string bar = fmt::format("\r\033[K{:6.1f} s  [{:<{}}] {}{}", elapsed_s, done,
                                        bar_width, progress.phase, printable(state));
    std::fputs(bar.c_str(), stderr);
    shows_bar_ = true;
  } else if (progress.phase != phase_ || elapsed_s - latest_line_s_ >= seconds_between_log_lines) {
    tell(fmt::format("[{:.1f} s] {}{}\n", elapsed_s, progress.phase, state));
    latest_line_s_ = elapsed_s;
  }
  phase_ = progress.phase;
}

std::string format_findings(const Summary& summary) {
  std::string text;
  for (const Summary::Fact& fact : summary.facts) text += line_of(fact.name, fact.value);
  for (const Summary::Count& count : summary.counts) {
    if (!count.technical) text += line_of(count.name, std::to_string(count.total));
  }
  return text;
}

void print_summary(const std::string& job, const Summary& summary) {
  if (json_lines::are_wanted()) return json_lines::tell_summary(job, summary);
  std::string text = fmt::format("{} took {:.2f} s on {} rank{}\n", job, summary.wall_s,
                                 summary.ranks, summary.ranks == 1 ? "" : "s") +
                     format_findings(summary);
  double spilled_bytes = 0;
  for (const Summary::Phase& phase : summary.phases)
    spilled_bytes += static_cast<double>(phase.spilled_bytes);
  if (spilled_bytes > 0) text += line_of("spilled to scratch", format_size(spilled_bytes));
  for (const Summary::File& output : summary.outputs) {
    const bool is_shared =
        std::ranges::count(summary.outputs, output.path, &Summary::File::path) > 1;
    text += fmt::format("wrote {} row{} to {}{}\n", output.rows, output.rows == 1 ? "" : "s",
                        output.path == "-" ? "standard output" : output.path,
                        is_shared ? " as " + output.role : "");
  }
  tell(text);
}

void print_error(const std::exception& error, std::span<const std::string> arguments) {
  if (json_lines::are_wanted()) return json_lines::tell_error(error, arguments);
  const auto* const own = dynamic_cast<const Error*>(&error);
  const bool has_hint = own != nullptr && !own->hint().empty();
  tell("error: " + printable(error.what()) + "\n" +
       (has_hint ? "hint: " + own->hint() + "\n" : ""));
}

}  // namespace geoshard
