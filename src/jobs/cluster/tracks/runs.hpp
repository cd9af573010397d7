#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/sort_key.hpp"
#include "engine/group_by_key.hpp"
#include "engine/id_table.hpp"
#include "engine/job.hpp"
#include "io/read/positions/positions.hpp"
#include "jobs/cluster/tracks/projection.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"

namespace geoshard::cluster {

/// Some points of one trajectory, in the order of the input. Nothing in it is aligned.
struct Run {
  Bytes trajectory_key;  ///< Equal for the runs of one trajectory of an object.
  Bytes name;
  Bytes fixes;
  Bytes coordinates;
};

/// Combines this rank's rows into runs, which are far cheaper to sort and to send than rows.
class Runs {
 public:
  Runs(Job& job, bool planar, bool keep_coordinates);

  void add(const PositionBatch& batch);

  /// Collective. Gives each rank a range of the objects.
  IdKinds distribute();

  /// Visits this rank's runs in the order of their trajectories.
  void drain(FunctionRef<void(Bytes object_key, const Run&)> visitor);

 private:
  /// An id column is taken for integers until a value proves otherwise.
  struct IdColumn {
    bool is_text = false;
    bool has_integer_keys = false;

    void encode(std::string_view id, SortKey& key);
  };

  /// One rank gets all trajectories of an object. Its runs come by trajectory and first time.
  using ByObject = GroupByKey<Bytes, Run, std::pair<Bytes, std::int64_t>>;

  std::uint32_t track_of(const Name& name);
  void flush();
  void emit(Bytes name, Bytes fixes, Bytes coordinates);

  Job& job_;
  bool planar_;
  bool keep_coordinates_;
  Projection projection_;
  IdColumn objects_;
  IdColumn trajectories_;
  std::unique_ptr<ByObject> sorted_;
  SortKey object_key_;
  SortKey trajectory_key_;

  // The rows since the last flush. A track is a trajectory's number among them.
  std::vector<Fix> fixes_;
  std::vector<Point> coordinates_;
  std::vector<std::uint32_t> tracks_;
  IdTable<Nothing> names_;
  std::string packed_name_;
};

}  // namespace geoshard::cluster
