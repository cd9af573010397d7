#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include "geoshard/options.hpp"
#include "geoshard/summary.hpp"

namespace geoshard {

/// Each field is the flag of that name; see docs/hexbin.md.
struct HexbinOptions {
  RunOptions run;
  InputOptions positions;
  std::string output;  ///< A table file, FILE.sqlite or cassandra://HOST/KEYSPACE.TABLE.
  std::string grid = "geohex";
  std::vector<int> levels = {4, 5, 6};
  std::string value;
  bool density = false;
  std::string period;  ///< "hour", "day", "month", "hour-of-day" or "weekday".
  std::string period_label;
  bool replace = false;
  bool add = false;
  std::vector<std::string> by;
  std::vector<std::string> distinct;
};

/// Collective. Counts positions per hexagon, at each of the levels.
Summary run_hexbin(MPI_Comm communicator, const HexbinOptions& options);

}  // namespace geoshard
