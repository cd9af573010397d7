#include "movement/tracks/track_source.hpp"

#include <utility>

#include "movement/feed.hpp"
#include "movement/tracks/track_store.hpp"

namespace geoshard {
namespace {

constexpr double usual_gap_s = 900;

/// Holds tracks of one fix back, as they mean nothing unless some object has more.
class TrackGatherer : public TrackSink {
 public:
  TrackGatherer(Job& job, FunctionRef<void(Track&)> visit)
      : track_(job), single_fixes_(job), visit_(visit) {}

  void add(const Piece& piece, Break before) override {
    if (before == Break::start) track_.start(piece.id);
    track_.add(piece.first, before, piece.first_text);
  }

  void end_object() override {
    has_longer_track_ = has_longer_track_ || track_.size() > 1;
    track_.size() > 1 ? visit_(track_) : single_fixes_.add(track_);
  }

  /// Collective. Whether any track was visited.
  bool finish(const Comm& comm) {
    if (!comm.any(has_longer_track_)) return false;
    single_fixes_.drain(visit_);
    return true;
  }

 private:
  Track track_;
  TrackStore single_fixes_;
  FunctionRef<void(Track&)> visit_;
  bool has_longer_track_ = false;
};

}  // namespace

TrackSource::TrackSource(MovementOptions options, Rules rules)
    : options_(std::move(options)),
      rules_(std::move(rules)),
      is_gap_open_(!options_.gap_s && rules_.may_choose_gap) {}

void TrackSource::open(Job& job) {
  job.phase("read");
  carried_ = {};
  if (input_) return;
  input_.emplace(job, options_.positions, rules_.role,
                 InputNeeds{.every_column = may_keep_all(options_.keep),
                            .second_reading = is_gap_open_,
                            .any_ranks = true});
}

bool TrackSource::read(Job& job, std::string_view phase, FunctionRef<void(Track&)> visit,
                       const std::string& other_flags) {
  const double gap_s = options_.gap_s.value_or(usual_gap_s);
  const CleanRules rules{.run = {.gap_us = to_us(gap_s)},
                         .jump_m = options_.jump_m,
                         .max_speed_m_per_s = options_.max_speed_m_per_s,
                         .keeps_spikes = keeps_spikes(options_.positions),
                         .keeps_repeats = rules_.keeps_repeats};
  const PositionRequest request{.kept = carried_.all(),
                                .takes_any_id = true,
                                .takes_no_times = true,
                                .drops_repeats = !rules.keeps_repeats};
  TrackGatherer gatherer(job, visit);
  const CleanTally tally = *read_feed(job, *input_, request, rules, false, phase, gatherer);
  const FeedFit fit(job.comm(), tally);
  if (std::exchange(is_gap_open_, false) && fit.has_mostly_lone_fixes()) {
    options_.gap_s = fit.gap_beyond(gap_s);
    if (options_.gap_s) throw RunAgain();
  }
  job.fact(name_for(rules_.role, "rule"), "--gap " + duration_text(gap_s) + other_flags);
  job.count(name_for(rules_.role, "objects"), tally.objects);
  const bool has_tracks = gatherer.finish(job.comm());
  report_feed(job, rules_.role, rules, tally, has_tracks ? fit : FeedFit(job.comm(), {}));
  if (!has_tracks && fit.fixes > 0)
    job.warn("no object has fixes at two times, so the result is empty; check --id and --time");
  return has_tracks;
}

void check_options(const MovementOptions& options) {
  check_cleaning(options.gap_s, options.jump_m, options.max_speed_m_per_s);
}

}  // namespace geoshard
