#pragma once

#include <mpi.h>

#include <span>
#include <string>

#include "geoshard/options.hpp"
#include "web/drawing.hpp"

namespace geoshard::web {

/// Whether a job's `--report` has written the file.
bool is_report(const std::string& path);

/// Collective. A layer for each file, folder or glob, and for each layer of a GeoPackage unless the
/// options name one. Only rank 0 gets the rows.
Drawing drawing_of_files(MPI_Comm communicator, const RunOptions& run,
                         std::span<const std::string> paths, const InputOptions& options);

}  // namespace geoshard::web
