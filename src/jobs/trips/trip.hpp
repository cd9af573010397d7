#pragma once

#include <cstdint>
#include <span>

#include "movement/piece.hpp"
#include "movement/run_rule.hpp"

namespace geoshard::trips {

/// Its views last until it has been handled.
struct Trip {
  Bytes id;
  Fix start;
  Fix end;
  Bytes start_text;
  Bytes end_text;
  std::uint64_t fixes = 0;

  // Only with `--paths`; with `--roam` or `--min-reach`, a reach is measured until it passes those.
  double length_m = 0;
  double reach_m = 0;
  std::span<const Point> path;

  Break started_by = Break::none;
  Break ended_by = Break::none;

  std::int64_t duration_us() const { return end.time_us - start.time_us; }
};

}  // namespace geoshard::trips
