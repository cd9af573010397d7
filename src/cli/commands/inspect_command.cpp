#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/report.hpp"
#include "core/system/terminal.hpp"
#include "core/text.hpp"
#include "io/bytes/output_file.hpp"
#include "jobs/inspect/inspect.hpp"
#include "mpi/world.hpp"

namespace geoshard {
namespace {

/// A line per column, with its type and first values.
std::string format_sample(const TableSchema& schema, std::span<const ColumnType> types) {
  constexpr std::size_t shown_rows = 3;
  std::string text = fmt::format("{}: {}\n", schema.path, schema.format);
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    text += fmt::format("{:>5} {:<28} {:<15}", column, excerpt(schema.columns[column]),
                        name_of(types[column]));
    for (std::size_t row = 0; row < std::min(shown_rows, schema.sample.size()); ++row) {
      const std::string& field = schema.sample[row][column];
      text += " " + (field.find('\0') == std::string::npos ? excerpt(field) : "(binary)");
    }
    text += '\n';
  }
  return printable(text, "\n");
}

class InspectCommand : public Command {
 public:
  InspectCommand()
      : Command("inspect",
                "Show how a file is read: layout, columns, types, extent, times and CRS") {
    options()
        .inputs("files", input_.paths, "Files, folders, globs or pipes")
        .positional()
        .required();
    options().output("report", report_path_, "Write the findings as JSON too");
    declare_ranks_option(options());
    declare_input_options(options(), input_, InputKind::any);
    options().usual({"id", "time", "lon", "lat", "geometry", "layer"});
    example("The columns, times and extent that a job would find", "ships.csv");
    example("Try other columns before a long run", "ships.csv --id VesselName --where 'SOG>1'");
  }

  void run(MPI_Comm communicator) override {
    ProgressDisplay display(true);
    const RunOptions run{.on_progress = [&](const Progress& progress) { display.show(progress); }};
    together(communicator, [this](const Comm& comm) {
      if (comm.is_root()) require_distinct_outputs(options());
    });
    const Summary summary =
        run_inspect(communicator, run, input_, [](const TableSchema& schema, auto types) {
          fmt::print("{}\n", format_sample(schema, types));
          std::fflush(stdout);
        });
    together(communicator, [&](const Comm& comm) {
      if (!comm.is_root()) return;
      fmt::print("{}", format_findings(summary));
      if (report_path_.empty()) return;
      OutputFile report(report_path_);
      report.write(format_report(*this, summary));
      report.publish();
    });
  }

 private:
  InputOptions input_;
  std::string report_path_;
};

}  // namespace

std::unique_ptr<Command> make_inspect_command() { return std::make_unique<InspectCommand>(); }

}  // namespace geoshard
