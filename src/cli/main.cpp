#include <csignal>
#include <cstdio>
#include <optional>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/launch.hpp"
#include "cli/own_mpirun.hpp"
#include "cli/stream_handover.hpp"
#include "core/system/interrupt.hpp"
#include "core/text.hpp"
#include "mpi/world.hpp"

namespace geoshard {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

void check_ranks(const Launch& launch, int ranks, const OptionList& options) {
  if (ranks == 1 && launch.size > 1) {
    throw UsageError(
        "this launch makes " + std::to_string(launch.size) +
            " separate jobs of one rank, not one job",
        "use `srun --mpi=pmix`, or the mpirun of the MPI that geoshard was built with");
  }
  for (const Option& option : options.all()) {
    if (option.name == "ranks" && !option.given.empty() && ranks_named(option.given[0]) != ranks) {
      throw UsageError(
          "--ranks differs from the " + std::to_string(ranks) + " ranks that were launched",
          "leave it out under mpirun and srun");
    }
  }
}

void require_printed() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  const std::string reason = system_message();
  throw Error("cannot write to standard output: " + reason);
}

void run(const std::vector<std::string>& arguments, const Launch& launch,
         std::optional<World>& world) {
  CommandLine line;
  if (world) {
    // A settings file that the options name may be missing on one host only.
    together(MPI_COMM_WORLD, [&](const Comm& comm) {
      if (comm.is_root()) take_over_standard_streams();
      line = parse_command_line(arguments);
    });
  } else {
    line = parse_command_line(arguments);
  }
  if (!line.command || !line.command->uses_mpi()) {
    if (launch.rank != 0) return;
    if (line.command) return line.command->run(MPI_COMM_NULL);
    std::fputs(line.text.c_str(), stdout);
    return;
  }
  if (!world) world.emplace();
  check_ranks(launch, world->size(), line.command->options());
  line.command->run(MPI_COMM_WORLD);
}

int exit_code_of(const std::vector<std::string>& arguments) {
  const Launch launch = Launch::detect();
  // A launcher ends all ranks as soon as one fails. Finalising first lets rank 0 have its say.
  std::optional<World> world;
  if (launch.by_launcher && launch.rank == 0) reopen_shell_pipes(arguments);
  if (launch.by_launcher) world.emplace();
  const bool speaks = launch.rank == 0 && (!world || world->rank() == 0);
  // Among several ranks, a reader that has left is an error for all, not the death of one.
  if (launch.size > 1) std::signal(SIGPIPE, SIG_IGN);
  handle_interrupts(speaks);
  int code = 0;
  try {
    run(arguments, launch, world);
    require_printed();
  } catch (const std::exception& error) {
    if (speaks) print_error(error, arguments);
    tell_starter_of_error();
    code = dynamic_cast<const UsageError*>(&error) != nullptr ? exit_usage : exit_failure;
  }
  handle_interrupts(false);
  return code;
}

}  // namespace
}  // namespace geoshard

int main(int argc, char** argv) {
  return geoshard::exit_code_of(geoshard::arguments_as_typed({argv + 1, argv + argc}));
}
