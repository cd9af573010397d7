#include "jobs/trips/trip_cutter.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace geoshard::trips {
namespace {

void hold(HeldFix& held, const Fix& fix, Bytes text) {
  held.fix = fix;
  if (!text.empty()) held.text = text;
}

}  // namespace

TripCutter::TripCutter(const CutRules& rules, Sink sink)
    : rules_(rules),
      decisive_reach_m_(rules.paths ? HUGE_VAL
                                    : std::max(rules.stops ? rules.stops->roam_m : -1,
                                               rules.min_reach_m.value_or(-1))),
      sink_(std::move(sink)) {}

void TripCutter::add(const Piece& piece, Break before) {
  if (before != Break::none) {
    before == Break::start ? void(id_ = piece.id) : end_run(before);
    start_trip(piece.first, piece.first_text, before);
    progress_.fixes = piece.fixes;
    if (rules_.stops) drop_anchor(piece);
  } else if (rules_.stops) {
    look_for_stop(piece);
  } else if (rules_.measures()) {
    extend_trip(piece.first.place);
  } else {
    progress_.fixes += piece.fixes;
  }
  hold(latest_, piece.last, piece.last_text);
}

void TripCutter::look_for_stop(const Piece& next) {
  if (!rules_.stops->holds(anchor_.fix.place, next.first.place)) {
    if (parked_) start_trip(latest_.fix, latest_.text, Break::stop);
    extend_trip(next.first.place);
    drop_anchor(next);
  } else if (!parked_) {
    extend_trip(next.first.place);
    parked_ = rules_.stops->lasts(anchor_.fix.time_us, next.first.time_us);
    if (parked_) end_trip(anchor_, progress_to_anchor_, Break::stop);
  }
}

void TripCutter::drop_anchor(const Piece& next) {
  hold(anchor_, next.first, next.first_text);
  progress_to_anchor_ = progress_;
}

void TripCutter::end_run(Break cause) {
  if (!parked_) end_trip(latest_, progress_, cause);
}

void TripCutter::start_trip(const Fix& origin, Bytes text, Break cause) {
  hold(origin_, origin, text);
  started_by_ = cause;
  progress_ = {.fixes = 1};
  parked_ = false;
  if (rules_.paths) path_.assign(1, origin.place);
}

void TripCutter::extend_trip(Point next) {
  ++progress_.fixes;
  if (progress_.reach_m <= decisive_reach_m_) {
    progress_.reach_m = std::max(progress_.reach_m, step_m(origin_.fix.place, next));
  }
  if (rules_.paths) {
    progress_.length_m += step_m(latest_.fix.place, next);
    path_.push_back(next);
  }
}

void TripCutter::end_trip(const HeldFix& destination, const Progress& progress, Break cause) {
  if (destination.fix.time_us == origin_.fix.time_us) return;
  if (rules_.stops && progress.reach_m <= rules_.stops->roam_m) return;
  sink_({.id = id_,
         .start = origin_.fix,
         .end = destination.fix,
         .start_text = origin_.text,
         .end_text = destination.text,
         .fixes = progress.fixes,
         .length_m = progress.length_m,
         .reach_m = progress.reach_m,
         .path = std::span(path_).first(rules_.paths ? progress.fixes : 0),
         .started_by = started_by_,
         .ended_by = cause});
}

}  // namespace geoshard::trips
