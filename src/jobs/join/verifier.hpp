#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "geometry/relate/relate.hpp"
#include "geometry/relate/seam_relater.hpp"
#include "jobs/join/settings.hpp"
#include "pairs/share.hpp"

namespace geoshard::join {

/// What holds between the source and the target of a pair.
struct Link {
  Matrix matrix;  ///< Not worked out if one relation is asked for and the output has no matrix.
  RelationSet relations = 0;
};

RelationSet relations_of(const Matrix& matrix);

/// Decides candidates exactly.
class Verifier {
 public:
  using MatchVisitor = FunctionRef<void(std::size_t position, const Link& link)>;

  Verifier(Job& job, const Settings& settings, bool in_degrees);

  /// How many candidates to collect for one call: enough to make preparing worth its cost.
  std::size_t capacity(const Batch& batch) const;

  /// Visits the pairs that have a wanted relation, and counts them in their rows. Of each pair the
  /// geometry with more points is prepared, once for all its pairs.
  void verify(Batch& batch, std::span<const Pair> pairs, MatchVisitor on_match);

  /// Collective. Adds its counts to the job.
  void finish();

 private:
  struct Prepared {
    PreparedGeometry on_plane;
    SeamRelater on_globe;
  };

  /// Indexes are good as long as the same row lies at the same address.
  using Identity = std::tuple<const Record*, std::uint64_t, Side>;

  void prepare(Side side, const Record& record);
  void group_by_larger(const Batch& batch, std::span<const Pair> pairs);
  void prefetch(const Batch& batch, std::span<const Pair> pairs, std::size_t turn) const;
  Link decide(Side prepared_side, GeometryView smaller);
  Link link_of(Side prepared_side, Matrix matrix);

  Job& job_;
  const Settings& settings_;
  bool in_degrees_;
  Relater relater_;
  std::optional<Relation> only_relation_;
  std::optional<Prepared> ordinary_;
  std::optional<Prepared> giant_;  ///< Fills a block, and stays while the other side's pass by.
  Identity giant_identity_;
  Prepared* prepared_ = nullptr;  ///< One of those two.
  std::vector<std::uint32_t> order_;
  Link latest_;
  std::uint64_t verified_ = 0;
};

}  // namespace geoshard::join
