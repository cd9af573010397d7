#pragma once

#include <memory>

#include "engine/job.hpp"
#include "geoshard/hexbin.hpp"
#include "jobs/hexbin/grid.hpp"
#include "jobs/hexbin/groups.hpp"
#include "jobs/hexbin/tally.hpp"
#include "stores/load.hpp"

namespace geoshard::hexbin {

/// Where the totals go: a file or a store.
class Destination {
 public:
  virtual ~Destination() = default;

  /// Null for a file.
  virtual stores::Load* load() { return nullptr; }

  /// From any rank, with the parts of one bin in a row.
  virtual void add(const BinOfInput& key, const Total& total, const Extras& extras) = 0;

  /// Collective.
  virtual void finish() = 0;
};

/// Collective. Make it before the work, so that an output that cannot be written fails early.
std::unique_ptr<Destination> open_destination(Job& job, const HexbinOptions& options,
                                              Input& positions, const Grid& grid,
                                              const Groups& groups);

}  // namespace geoshard::hexbin
