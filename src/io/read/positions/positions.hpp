#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.hpp"
#include "engine/job.hpp"
#include "io/read/kept_columns.hpp"

namespace geoshard {

/// What a job needs of each position beyond its place.
struct PositionRequest {
  bool id = true;
  bool time = true;

  /// Coordinates are any x and y, taken as they are. Otherwise they come as WGS84 degrees.
  bool planar = false;

  /// A greater latitude is a bad row.
  double latitude_limit = 90;

  /// Fills `trajectories`: from `trajectory_column`, else from a `traj_id` column or the second of
  /// five unnamed ones, else with "1".
  bool trajectory = false;
  std::string trajectory_column;

  std::vector<KeptColumn> kept;
  std::vector<std::string>
      number_columns;  ///< By name or number; what is not a number is a bad row.

  /// Ids that turn out to number the rows are a warning and no error.
  bool takes_any_id = false;

  /// A file in which nothing looks like a time is no error; its rows count under `no_time`.
  bool takes_no_times = false;

  /// The job keeps one fix of each instant, so it needs no warning of repeats.
  bool drops_repeats = false;
};

/// Checked positions, column by column; what was not requested is empty. The text lasts until the
/// batch has been handled, and 16 bytes past the start of an id need not be readable.
struct PositionBatch {
  std::vector<double> lon;
  std::vector<double> lat;
  std::vector<std::string_view> ids;  ///< The parts of a composite id are joined by '|'.
  std::vector<std::int64_t> times_us;
  std::vector<std::string_view> trajectories;
  std::vector<std::vector<Bytes>> kept;
  std::vector<std::vector<double>> numbers;  ///< NaN where the row states no value.
  std::string_view path;  ///< Of the file that all of them came from; empty with `--dedupe`.

  /// Fixes of one id and instant are in the order of the input if they are ordered by this, and
  /// then as they were handed over.
  std::uint32_t source = 0;

  std::size_t size() const { return lon.size(); }
};

/// Every PositionBatch::source of that input is below this, which is below 2^24.
std::uint32_t source_limit(const Comm& comm, const Input& input);

/// Collective. Hands this rank's share of the positions to `consume`, which must not communicate.
/// Applies every InputOptions field, and counts each row that it leaves out. Returns the number of
/// positions on all ranks.
std::uint64_t read_positions(Job& job, Input& input, const PositionRequest& request,
                             FunctionRef<void(const PositionBatch&)> consume);

}  // namespace geoshard
