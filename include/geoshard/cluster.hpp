#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <string>

#include "geoshard/options.hpp"
#include "geoshard/summary.hpp"

namespace geoshard {

/// Each field is the flag of that name; docs/cluster.md explains them.
struct ClusterOptions {
  RunOptions run;
  InputOptions positions;
  std::string trajectory;
  bool planar = false;

  std::string output;
  std::string points;
  bool repr_only = false;
  std::string matches;
  std::string cache;

  double eps_sp = 0;  ///< Required: metres, or with method 2 a share of a quadtree cell's diagonal.
  int eps_sp_method = 1;
  bool projected_radius = false;
  std::optional<double> max_cell;         ///< With method 2; by default 0.03.
  std::optional<std::int64_t> eps_t_s;    ///< By default it follows the sampling intervals.
  std::optional<std::int64_t> delta_t_s;  ///< By default three median intervals.
  double min_move_m = 0;                  ///< 0 keeps every point.
  std::int64_t min_stay_s = 300;

  int tsa = 2;
  std::uint32_t w = 5;
  double tau = 0.4;

  double alpha_x = -3;
  double k_x = -2;
  std::uint32_t slices = 1;

  double sample_freq = 0.1;
  std::uint64_t max_samples = 100'000;
};

/// Collective. Cuts trajectories where their company changes, and groups the segments that moved
/// together around representative ones.
Summary run_cluster(MPI_Comm communicator, const ClusterOptions& options);

}  // namespace geoshard
