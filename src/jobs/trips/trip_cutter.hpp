#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jobs/trips/trip.hpp"
#include "movement/track_cleaner.hpp"

namespace geoshard::trips {

struct CutRules {
  std::optional<StopRule> stops;
  std::optional<double> min_reach_m;
  bool paths = false;

  bool measures() const { return stops || min_reach_m || paths; }
};

/// Cuts runs into trips. It holds no fixes but a few, and the path of one trip.
class TripCutter : public TrackSink {
 public:
  using Sink = std::function<void(const Trip&)>;

  TripCutter(const CutRules& rules, Sink sink);

  /// Where the rules measure, each piece is a single fix.
  void add(const Piece& piece, Break before) override;
  void end_object() override { end_run(Break::end); }

 private:
  /// A trip so far.
  struct Progress {
    std::uint64_t fixes = 0;
    double length_m = 0;
    double reach_m = 0;
  };

  void look_for_stop(const Piece& next);
  void drop_anchor(const Piece& next);
  void end_run(Break cause);
  void start_trip(const Fix& origin, Bytes text, Break cause);
  void extend_trip(Point next);
  void end_trip(const HeldFix& destination, const Progress& progress, Break cause);

  CutRules rules_;
  double decisive_reach_m_;  // Past this, a greater reach changes nothing.
  Sink sink_;

  std::string id_;
  HeldFix latest_;
  HeldFix origin_;
  Break started_by_ = Break::none;
  Progress progress_;
  std::vector<Point> path_;

  HeldFix anchor_;  // Where a stop would begin.
  Progress progress_to_anchor_;
  bool parked_ = false;
};

}  // namespace geoshard::trips
