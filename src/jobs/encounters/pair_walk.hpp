#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "core/function_ref.hpp"
#include "jobs/encounters/meeting.hpp"
#include "movement/tracks/approach.hpp"
#include "movement/tracks/step_tree.hpp"

namespace geoshard::encounters {

/// Follows two objects through their common time, and finds their meetings.
///
/// That time is cut at the fixes of both into pieces. Boxes round ever fewer steps pass over the
/// pieces that cannot begin or end a meeting, or be its closest.
class PairWalk {
 public:
  using Nodes = std::array<StepTrees::Node, 2>;
  using Sink = std::function<void(const Meeting&)>;

  /// The track holds the chains of both objects.
  PairWalk(const Track& fixes, const StepTrees& trees, double within_m, Sink sink)
      : fixes_(fixes), trees_(trees), within_m_(within_m), sink_(std::move(sink)) {}

  /// A chain of each object. Pairs of chains come by the start of their common time.
  void add(const Nodes& chains);

  /// Hands over the meeting that is under way.
  void finish();

 private:
  using Steps = std::array<std::size_t, 2>;  // Each by its first fix.

  struct Span {
    std::int64_t from_us = 0;
    std::int64_t to_us = 0;
  };

  Span common_time(const Nodes& nodes) const;
  void visit(const Nodes& nodes);
  void visit_pieces(const Nodes& leaves, Span span);
  void measure_piece(const std::array<Point, 2>& from, const std::array<Point, 2>& to, Span piece);
  bool is_settled(double least_m2, FunctionRef<double()> most_m2, Span span);
  void meet(Span span, const Closest& closest);
  Meeting::End end_at(std::int64_t time_us, const Nodes& chains,
                      std::array<Bytes, 2>* texts = nullptr) const;

  const Track& fixes_;
  const StepTrees& trees_;
  double within_m_;
  Sink sink_;

  Nodes chains_;
  std::optional<DistanceBounds> bounds_;  // For those two.

  bool is_open_ = false;
  Meeting open_;
  Nodes chains_at_end_;
  double beyond_closest_m2_ = 0;
};

}  // namespace geoshard::encounters
