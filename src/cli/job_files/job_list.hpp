#pragma once

#include <memory>
#include <span>
#include <string>

#include "cli/command.hpp"

namespace geoshard {

/// Collective. Runs the commands in order. Until all are done, `progress_path` lists the finished
/// ones; with `resume`, a later run leaves those out for as long as their options are unchanged.
void run_job_list(MPI_Comm communicator, std::span<const std::unique_ptr<Command>> commands,
                  const std::string& progress_path, bool resume);

}  // namespace geoshard
