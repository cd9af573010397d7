#include <fmt/format.h>

#include "cli/bottleneck.hpp"
#include "cli/command.hpp"
#include "core/system/terminal.hpp"
#include "io/bytes/output_file.hpp"

namespace geoshard {
namespace {

class ReportCommand : public Command {
 public:
  ReportCommand() : Command("report", "Show where a run's time went, and what would help") {
    options().input("report", path_, "What --report wrote").positional().required();
    example("A run that was given --report trips.json", "trips.json");
    example("Another run, to compare it with", "other.json");
  }

  bool uses_mpi() const override { return false; }

  void run(MPI_Comm /*communicator*/) override {
    const ReportedRun run = read_report(path_);
    const Summary& summary = run.summary;
    OutputFile screen("-");
    screen.write(fmt::format(
        "{} took {:.2f} s on {} rank{}; each figure is the greatest of any rank\n\n{}\n{}",
        printable(run.job), summary.wall_s, summary.ranks, summary.ranks == 1 ? "" : "s",
        format_phases(summary), name_bottleneck(run)));
    screen.publish();
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace geoshard
