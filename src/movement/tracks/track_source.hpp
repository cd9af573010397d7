#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "geoshard/movement.hpp"
#include "io/read/input.hpp"
#include "movement/carried_columns.hpp"
#include "movement/tracks/track.hpp"

namespace geoshard {

/// An input of positions, as tracks. It outlives a job that runs again, as that does when the
/// first reading shows that the fixes are too rare for the gap.
class TrackSource {
 public:
  struct Rules {
    std::string role = "input";
    bool may_choose_gap = true;
    bool keeps_repeats = false;  ///< Of an instant. Whatever interpolates cannot.
  };

  TrackSource(MovementOptions options, Rules rules);

  /// Collective. Begins an attempt at the job.
  void open(Job& job);

  const Input& input() const { return *input_; }
  CarriedColumns& carried() { return carried_; }

  /// Has the columns of `--keep` carried for that output.
  CarriedColumns::Selection keep_for(Job& job, const std::string& output) {
    return carried_.keep(job, *input_, options_.keep, output);
  }

  /// Collective. Visits this rank's tracks in any order, in a phase of that name. `other_flags`
  /// follow the gap in the summary. Returns whether any rank had a track to visit.
  bool read(Job& job, std::string_view phase, FunctionRef<void(Track&)> visit,
            const std::string& other_flags = {});

 private:
  MovementOptions options_;
  Rules rules_;
  bool is_gap_open_;
  std::optional<Input> input_;
  CarriedColumns carried_;
};

/// Throws a UsageError for a value out of range.
void check_options(const MovementOptions& options);

}  // namespace geoshard
