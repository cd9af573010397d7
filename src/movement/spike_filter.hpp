#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "core/function_ref.hpp"
#include "geometry/globe/spikes.hpp"
#include "movement/piece.hpp"

namespace geoshard {

/// Drops lone spikes from a stream of pieces, as SpikeRule::find_spikes would from their fixes.
/// Copies of a fix share its fate, and are handed on as one piece.
class SpikeFilter {
 public:
  using Keep = FunctionRef<void(const Piece&)>;

  explicit SpikeFilter(SpikeRule rule) : rule_(rule) {}

  /// One vehicle's pieces, in order. True if the piece stays and none waits before it, which is the
  /// usual case; `keep` gets only those that had to wait.
  bool passes(const Piece& piece, Keep keep) {
    if (waiting_count_ > 0 && !settle_waiting(piece, keep)) return false;
    if (piece.fixes == 1 && !follows_latest(piece.first)) {
      wait(piece);
      return false;
    }
    latest_ = {piece.last, true};
    return true;
  }

  void end_vehicle(Keep keep);

  std::uint64_t dropped() const { return dropped_; }

 private:
  struct Waiting {
    Fix fix;
    std::uint32_t copies = 0;
    std::string first_text;
    std::string last_text;
  };

  bool follows_latest(const Fix& fix) const {
    return latest_ && rule_.step(latest_->fix, fix) == SpikeRule::Step::likely;
  }

  /// False if the piece has to wait with them.
  bool settle_waiting(const Piece& piece, Keep keep);
  void wait(const Piece& piece);
  void judge_first(const std::optional<SpikeRule::Neighbour>& after, Keep keep);

  SpikeRule rule_;
  std::optional<SpikeRule::Neighbour> latest_;  // That was kept.
  std::array<Waiting, 2> waiting_;
  std::size_t waiting_count_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace geoshard
