#pragma once

#include <mpi.h>

#include <string>

#include "cli/option_list.hpp"

namespace geoshard {

// What `geoshard run` does with a configuration file of JedAI-spatial.

bool is_jedai_config(const std::string& path);

/// Declares the flags that override such a file's keys or are passed on to its join.
void declare_jedai_overrides(OptionList& options);

/// For any other file, with which they would be ignored.
void refuse_jedai_overrides(const OptionList& options);

/// Collective. `text` is the file's.
void run_jedai_config(MPI_Comm communicator, const std::string& path, const std::string& text,
                      const OptionList& options);

}  // namespace geoshard
