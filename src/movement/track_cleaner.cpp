#include "movement/track_cleaner.hpp"

namespace geoshard {

TrackCleaner::TrackCleaner(const CleanRules& rules, TrackSink& sink)
    : rules_(rules), sink_(sink), spikes_(rules.spike_rule()) {
  if (rules.max_speed_m_per_s) speeds_.emplace(rules.run, *rules.max_speed_m_per_s);
}

void TrackCleaner::add(const Piece& piece) {
  if (piece.id != id_ || tally_.objects == 0) {
    end_object();
    id_ = piece.id;
    ++tally_.objects;
  }
  if (!rules_.keeps_spikes &&
      !spikes_.passes(piece, [this](const Piece& kept) { check_speed(kept); }))
    return;
  speeds_ ? check_speed(piece) : keep(piece);
}

CleanTally TrackCleaner::finish() {
  end_object();
  if (speeds_) tally_.too_fast = speeds_->dropped();
  tally_.spikes = spikes_.dropped();
  return tally_;
}

/// Also parts the copies of a fix that the spike filter has made one piece of.
void TrackCleaner::check_speed(const Piece& piece) {
  if (rules_.takes_pieces) {
    Piece named = piece;
    named.id = id_;
    return keep(named);
  }
  incoming_.fix = piece.first;
  for (std::uint32_t copy = 0; copy < piece.fixes; ++copy) {
    if (!piece.first_text.empty()) incoming_.text = copy == 0 ? piece.first_text : piece.last_text;
    if (speeds_) {
      speeds_->add(incoming_, [this](const HeldFix& kept) { keep_held(kept); });
    } else {
      keep_held(incoming_);
    }
  }
}

void TrackCleaner::keep_held(const HeldFix& fix) {
  keep({id_, 1, fix.fix, fix.fix, fix.text, fix.text});
}

inline Break TrackCleaner::break_before(const Fix& next) const {
  if (run_fixes_ == 0) return Break::start;
  if (next.time_us - latest_.time_us > rules_.run.gap_us) return Break::silence;
  if (rules_.jump_m && !is_within_m(latest_.place, next.place, *rules_.jump_m)) return Break::jump;
  return rules_.run.same_day(latest_.time_us, next.time_us) ? Break::none : Break::midnight;
}

void TrackCleaner::keep(const Piece& piece) {
  if (!rules_.keeps_repeats && run_fixes_ > 0 && piece.first.time_us == latest_.time_us) {
    ++tally_.repeats;
    return;
  }
  const Break before = break_before(piece.first);
  if (before != Break::none) {
    if (before != Break::start) {
      tally_.intervals.add(piece.first.time_us - latest_.time_us, 1);
      end_run();
    }
    run_start_us_ = piece.first.time_us;
  }
  latest_ = piece.last;
  run_fixes_ += piece.fixes;
  sink_.add(piece, before);
}

void TrackCleaner::end_run() {
  const std::int64_t duration_us = latest_.time_us - run_start_us_;
  ++runs_;
  if (duration_us == 0) {
    ++lone_runs_;
    tally_.lone += run_fixes_;
  } else {
    tally_.intervals.add(duration_us / static_cast<std::int64_t>(run_fixes_ - 1), run_fixes_ - 1);
  }
  tally_.kept += run_fixes_;
  run_fixes_ = 0;
}

void TrackCleaner::end_object() {
  spikes_.end_vehicle([this](const Piece& kept) { check_speed(kept); });
  if (speeds_) speeds_->end_vehicle([this](const HeldFix& kept) { keep_held(kept); });
  if (run_fixes_ == 0) return;
  end_run();
  constexpr std::uint64_t many_runs = 10;
  if (runs_ >= many_runs && lone_runs_ == runs_) ++tally_.rarely_seen;
  runs_ = lone_runs_ = 0;
  sink_.end_object();
}

}  // namespace geoshard
