#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/row_numbers.hpp"
#include "engine/buckets.hpp"
#include "engine/job.hpp"
#include "engine/sampler.hpp"
#include "pairs/opening.hpp"
#include "pairs/record.hpp"
#include "pairs/request.hpp"

namespace geoshard::pairs {

struct SampledRow {
  Box box;
  std::uint32_t points = 0;
  std::uint32_t words = 0;  ///< Of its Record.
};

/// One side after reading. All but the first five fields are the same on every rank.
struct SideRows {
  std::unique_ptr<Buckets> records;  ///< One bucket, with rows numbered from 0 on each rank.
  RowNumbers row_numbers;
  std::uint64_t local_rows = 0;
  std::uint64_t local_sifted_rows = 0;  ///< Taken by a PointSieve; they have no records.
  std::unique_ptr<Sampler<SampledRow>> sampler;

  std::uint64_t global_rows = 0;  ///< Those that take part.
  std::uint64_t global_records = 0;
  std::uint64_t global_bytes = 0;
  std::uint64_t global_points = 0;
  Box extent;            ///< Of the shapes, without a margin.
  std::string crs;       ///< Of the records; empty if the side states none.
  std::string home_crs;  ///< See Systems.
  bool in_degrees = false;
  double widest_edge = 0;        ///< See FeatureTotals.
  bool has_ids = false;          ///< If not, rows go by their numbers.
  bool is_outside_bbox = false;  ///< `--bbox` has left it no row, and the job has said so.
  std::size_t cell_count = 0;
  bool carries_home_shapes = false;
  std::uint32_t types = 0;  ///< A bit for each GeometryType that occurs.

  bool has(GeometryType type) const { return ((types >> static_cast<int>(type)) & 1) != 0; }

  double global_footprint() const { return footprint(global_bytes, global_records); }
};

using Sides = PerSide<SideRows>;

/// Gets target points, other than those on the antimeridian. True if the point needs no record.
using PointSieve = std::function<bool(Point)>;

/// Collective. Reads this rank's share of both sides, in one coordinate system. In degrees a
/// geometry's box is `box_across_seam`. `make_sieve` is called between the two, and may give none.
Sides read_sides(Job& job, const Request& request, const OpenSides& inputs,
                 const std::function<PointSieve(const SideRows& sources)>& make_sieve = {});

/// A row as it is to be. Its shapes need to last only until the next row.
struct Restated {
  GeometryView geometry;
  std::optional<GeometryView> carried;
  double margin = 0;  ///< How far off its partners may lie, in the unit of the coordinates,
  bool margin_on_ground = false;  ///< or in metres on WGS84.
};

/// Collective. Makes a side's records and its sample anew, with the changes that `change` makes.
/// The records that it sees still have this rank's own row numbers.
void restate(Job& job, SideRows& side, FunctionRef<void(const Record&, Restated&)> change);

/// In which both sides' records are.
inline const std::string& common_system(const Sides& sides) {
  return sides[sides[source].crs.empty() ? target : source].crs;
}

inline Box joint_extent(const Sides& sides) {
  Box extent = sides[source].extent;
  extent.expand(sides[target].extent);
  return extent;
}

}  // namespace geoshard::pairs
