#pragma once

#include <cstdint>

#include "core/function_ref.hpp"
#include "engine/group_by_key.hpp"
#include "movement/tracks/track.hpp"

namespace geoshard {

/// Holds any number of tracks for later, and notes on them.
class TrackStore {
 public:
  explicit TrackStore(Job& job) : job_(job), parts_(job.pool()) {}

  void add(const Track& track);

  /// From any rank, for a track that some rank has added.
  void add_note(Bytes id, Bytes note) { parts_.add(id, {.note = note}, UINT64_MAX); }

  /// Collective. Gives each rank a range of the ids, rank 0 the lowest.
  void shuffle() { parts_.shuffle(job_.comm()); }

  /// Empties this rank's tracks by rising id, each after its notes.
  void drain(
      FunctionRef<void(Track&)> visit,
      FunctionRef<void(Bytes note)> visit_note = [](Bytes /*note*/) {});

 private:
  struct Entry {
    Track::Slice slice;
    Bytes note;
  };

  Job& job_;
  GroupByKey<Bytes, Entry, std::uint64_t> parts_;
};

}  // namespace geoshard
