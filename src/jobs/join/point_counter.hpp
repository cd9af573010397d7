#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "geometry/indexes/area_raster.hpp"
#include "jobs/join/settings.hpp"
#include "pairs/results/match_tally.hpp"
#include "pairs/sides.hpp"

namespace geoshard::join {

/// What the target points that have no records would have added to the result.
struct SiftedPoints {
  /// This rank's pairs whose boxes meet, by the point's Location in the area.
  std::array<std::uint64_t, 3> candidates{};
  std::uint64_t unmatched = 0;  ///< On this rank.
  MatchesByRow global_matches;  ///< Of the sources.
};

/// Counts the points in each source area as they are read. Every rank holds all the areas.
class PointCounter {
 public:
  /// Whether the areas are few enough, for the memory and for a target of that size on disk.
  static bool pays(const Job& job, const SideRows& sources, std::uint64_t target_bytes);

  /// Collective.
  PointCounter(const Job& job, RelationSet wanted, const SideRows& sources,
               std::uint64_t target_bytes);

  /// False for a point that it leaves to the join itself.
  bool take(Point point);

  /// Collective.
  SiftedPoints finish();

 private:
  static constexpr std::size_t most_latest = 1024;

  struct Waiting {
    Point point;
    AreaRaster::List list = 0;
  };

  void count(const Waiting& one);
  void count_latest();
  void count_doubtful();

  const Comm& comm_;
  std::size_t most_cells_;
  std::size_t most_doubtful_;
  std::array<std::uint64_t, 3> is_match_{};  // By Location.
  std::vector<std::string> records_;
  std::vector<GeometryView> shapes_;
  std::vector<std::uint64_t> rows_;
  std::vector<std::uint64_t> matches_;
  std::optional<AreaRaster> raster_;  // Made for the first point.

  // Points wait so that their cells are fetched side by side. Those near a boundary wait longer,
  // so that each area's edges are fetched once for many.
  std::vector<Waiting> latest_;
  std::vector<Waiting> doubtful_;
  SiftedPoints sifted_;
};

}  // namespace geoshard::join
