#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/function_ref.hpp"
#include "geometry/geos.hpp"
#include "pairs/prepared_shape.hpp"
#include "pairs/share.hpp"

namespace geoshard::overlay {

using namespace pairs;

/// What two shapes share in the lower of their dimensions.
struct Overlap {
  int dimension = 0;
  PerSide<bool> is_whole{};  ///< That shape lies within the other.
};

/// Tells by exact tests how the shapes of one pair after another overlap, and has GEOS cut those
/// that need it. It prepares the shape with more points, once for a run of its pairs.
class Cutter {
 public:
  explicit Cutter(bool in_degrees) : in_degrees_(in_degrees) {}

  /// Visits the batch's pairs that overlap. An Error gets the two rows added.
  void for_each_overlap(Job& job, Share& share, const Batch& batch,
                        FunctionRef<void(Pair, const Overlap&)> visit);

  // The next two are for the pair that is being visited. Their results last until the next call.

  /// Empty if rounding leaves nothing of it.
  GeometryView cut(const Overlap& overlap);

  /// The target, or at least all of it that lies within the source's box.
  GeometryView target_near_source();

  /// Adds its counts to the job.
  void report(Job& job) const;

 private:
  void set_pair(const PerSide<const Record*>& records, Side larger);
  std::optional<Overlap> overlap();
  Matrix relate();
  const GeosGeometry& larger_in_geos();

  bool in_degrees_;
  PerSide<const Record*> records_{};
  Side larger_ = source;
  bool is_east_point_ = false;  // The smaller is a point that is held at -180 and taken at 180.
  const Record* prepared_record_ = nullptr;
  PreparedShape prepared_;
  std::optional<GeosGeometry> in_geos_;
  Relater relater_;
  GeometryBuilder builder_;
  std::uint64_t slivers_ = 0;
  std::uint64_t cuts_ = 0;
};

}  // namespace geoshard::overlay
