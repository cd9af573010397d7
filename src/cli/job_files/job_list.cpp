#include "cli/job_files/job_list.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "cli/job_files/job_progress.hpp"
#include "core/system/terminal.hpp"
#include "mpi/world.hpp"

namespace geoshard {

void run_job_list(MPI_Comm communicator, std::span<const std::unique_ptr<Command>> commands,
                  const std::string& progress_path, bool resume) {
  const auto on_root = [communicator](FunctionRef<void()> step) {
    together(communicator, [step](const Comm& comm) {
      if (comm.is_root()) step();
    });
  };
  const bool keeps_progress = commands.size() > 1;
  JobProgress progress(progress_path, commands);
  std::size_t finished = 0;
  together(communicator, [&](const Comm& comm) {
    finished = comm.max(comm.is_root() && resume && keeps_progress ? progress.resume() : 0);
  });

  for (std::size_t i = 0; i < commands.size(); ++i) {
    Command& command = *commands[i];
    if (i < finished) {
      on_root([&] {
        tell(fmt::format("job {} ({}) finished in an earlier run; --restart runs it again\n", i + 1,
                         command.name()));
      });
      continue;
    }
    if (keeps_progress) on_root([&] { progress.start_next(); });
    if (command.uses_mpi()) {
      command.run(communicator);
    } else {
      on_root([&] { command.run(MPI_COMM_NULL); });
    }
    if (keeps_progress) on_root([&] { progress.finish_next(); });
  }
  if (keeps_progress) on_root([&] { unlink(progress_path.c_str()); });
}

}  // namespace geoshard
