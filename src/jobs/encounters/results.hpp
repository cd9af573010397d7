#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/sort_key.hpp"
#include "engine/group_by_key.hpp"
#include "geoshard/encounters.hpp"
#include "io/write/row_table.hpp"
#include "jobs/encounters/meeting.hpp"
#include "movement/tracks/track_source.hpp"
#include "movement/zones/zones.hpp"

namespace geoshard::encounters {

/// Joins each pair's meetings from all cells into encounters, filters those and writes them.
class Results {
 public:
  /// Collective. Has the sources carry the kept columns; the two may be one.
  Results(Job& job, const EncountersOptions& options, TrackSource& first, TrackSource& second);

  void add(Bytes first_id, Bytes second_id, const Meeting& meeting) {
    meetings_.add({first_id, second_id}, meeting, meeting.start.time_us);
  }

  /// Collective.
  void finish(bool has_tracks);

 private:
  using Pair = std::pair<Bytes, Bytes>;
  using Speeds = std::optional<std::array<double, 2>>;

  struct Kept {
    const CarriedColumns* carried = nullptr;
    CarriedColumns::Selection selection;
  };

  TableLayout layout() const;
  void write(const Pair& pair, const Meeting& encounter);
  std::uint64_t* reason_to_drop(const Meeting& encounter, const Speeds& speeds_m_per_s);
  void report(bool has_tracks);

  Job& job_;
  const EncountersOptions& options_;
  std::array<Kept, 2> kept_;
  std::optional<Zones> outside_;
  RowTable table_;
  GroupByKey<Pair, Meeting, std::int64_t> meetings_;
  SortKey key_;
  std::uint64_t written_ = 0;
  std::uint64_t too_short_ = 0;
  std::uint64_t at_other_speeds_ = 0;
  std::uint64_t in_zones_ = 0;
};

}  // namespace geoshard::encounters
