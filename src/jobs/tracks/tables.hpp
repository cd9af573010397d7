#pragma once

#include <cstdint>
#include <optional>

#include "geoshard/tracks.hpp"
#include "io/write/row_table.hpp"
#include "jobs/tracks/home_range.hpp"
#include "movement/tracks/track_source.hpp"

namespace geoshard::tracks {

/// The outputs that were asked for. Each rank must add a range of the ids in order, rank 0 the
/// lowest, so that nothing is left to sort.
class Tables {
 public:
  /// Collective. Has the source carry the kept columns.
  Tables(Job& job, const TracksOptions& options, TrackSource& source);

  void add(Track& track);

  /// Collective.
  void finish();

 private:
  struct Output {
    std::optional<RowTable> table;
    CarriedColumns::Selection kept;
  };

  void add_fixes(const Track& track);
  void add_lines(const Track& track);
  void add_object(const Track& track);
  void end_row(Output& output, Bytes text, RowTable::Draw draw);

  const CarriedColumns& carried_;
  Output fixes_;
  Output lines_;
  Output objects_;
  std::uint64_t next_key_;
  HomeRange range_;
  ScratchArray<std::int64_t> steps_us_;
};

}  // namespace geoshard::tracks
