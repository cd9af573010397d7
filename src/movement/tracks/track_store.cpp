#include "movement/tracks/track_store.hpp"

#include <algorithm>

namespace geoshard {

void TrackStore::add(const Track& track) {
  constexpr std::size_t most_fixes = 512;
  for (std::size_t first = 0; first < track.size(); first += most_fixes) {
    parts_.add(track.id(), {track.slice({first, std::min(first + most_fixes, track.size()) - 1})},
               first);
  }
}

void TrackStore::drain(FunctionRef<void(Track&)> visit, FunctionRef<void(Bytes)> visit_note) {
  Track track(job_);
  const std::uint64_t total = parts_.size();
  std::uint64_t done = 0;
  parts_.drain(
      [&](Bytes id, const Entry& entry) {
        if (track.size() == 0) track.start(id);
        entry.note.empty() ? track.append(entry.slice) : visit_note(entry.note);
        if (++done % 64 == 0) job_.progress(done, total);
      },
      [&](Bytes /*id*/) {
        visit(track);
        track.start({});
      });
}

}  // namespace geoshard
