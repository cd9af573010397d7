#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/read/positions/positions.hpp"
#include "movement/track_cleaner.hpp"

namespace geoshard {

/// Collective. Reads positions, brings each object's together on one rank, and hands them to the
/// sink clean and in time order, in a phase of that name.
///
/// With `may_merge`, and rules that take pieces, fixes are merged as they are read. Nothing is
/// returned, on any rank, if others then turn out to fall between them.
std::optional<CleanTally> read_feed(Job& job, Input& input, const PositionRequest& request,
                                    const CleanRules& rules, bool may_merge, std::string_view phase,
                                    TrackSink& sink);

/// What a reading says about how its gap fits the feed. All are sums of integers over the ranks.
struct FeedFit {
  /// Collective.
  FeedFit(const Comm& comm, CleanTally tally);

  bool has_mostly_lone_fixes() const { return 2 * lone_fixes > fixes; }

  /// Twice the sampling interval, rounded, if that is longer than the gap.
  std::optional<double> gap_beyond(double gap_s) const;

  std::uint64_t fixes = 0;
  std::uint64_t lone_fixes = 0;
  double interval_s = 0;
};

/// Collective. Counts the dropped fixes under the input's role, and warns of rules that do not fit.
void report_feed(Job& job, const std::string& role, const CleanRules& rules,
                 const CleanTally& tally, const FeedFit& fit);

/// Esri's layout is cut as Esri's jobs cut it.
inline bool keeps_spikes(const InputOptions& positions) {
  return positions.keep_doubtful || positions.layout == "esri";
}

/// Throws a UsageError for a value out of range.
void check_cleaning(std::optional<double> gap_s, std::optional<double> jump_m,
                    std::optional<double> max_speed_m_per_s);

/// Exactly, as a flag takes it.
std::string duration_text(double seconds);

/// "3 of 12 (25%)".
std::string share_text(std::uint64_t part, std::uint64_t whole);

}  // namespace geoshard
