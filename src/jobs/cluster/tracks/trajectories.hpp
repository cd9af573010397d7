#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/job.hpp"
#include "geometry/geometry.hpp"
#include "jobs/cluster/links/links.hpp"
#include "jobs/cluster/record_queue.hpp"
#include "jobs/cluster/tracks/fix.hpp"

namespace geoshard::cluster {

/// A trajectory's two ids as the input spells them.
struct Name {
  std::string_view object;
  std::string_view trajectory;

  static Name unpack(Bytes packed) {
    ByteReader reader(packed);
    const Bytes object = reader.sized();
    return {object, reader.rest()};
  }

  void pack_into(std::string& out) const {
    put_sized(out, object);
    out += trajectory;
  }

  bool operator==(const Name&) const = default;
};

/// Which of the id columns hold nothing but integers, and so compare as numbers.
struct IdKinds {
  bool integer_objects = true;
  bool integer_trajectories = true;

  bool operator==(const IdKinds&) const = default;
};

struct Trajectory {
  Identity id;
  Bytes name;                          ///< A packed Name.
  std::span<const Fix> fixes;          ///< By strictly rising time; at least one.
  std::span<const Point> coordinates;  ///< Those of the input, if they are kept.
};

/// The trajectories that this rank owns. Ranks own consecutive ranges of the key order.
class Trajectories {
 public:
  explicit Trajectories(MemoryPool& pool) : records_(pool) {}

  /// Adds the next one in key order, after `earlier_of_object` trajectories of the same object.
  void add(Bytes name, std::uint32_t earlier_of_object, std::span<const Fix> fixes,
           std::span<const Point> coordinates);

  /// The same for a record out of `records`.
  void add_record(Bytes record);

  /// Collective. Numbers the trajectories of all ranks; call it before what follows.
  void finish(const Comm& comm, IdKinds kinds);

  /// Adds them and their points to the summary.
  void report(Job& job) const;

  IdKinds kinds() const { return kinds_; }
  std::uint64_t global_points() const { return global_points_; }
  std::uint64_t points() const { return points_; }
  RecordQueue& records() { return records_; }

  int owner_of(std::uint32_t trajectory) const {
    return static_cast<int>(std::ranges::upper_bound(ends_, trajectory) - ends_.begin());
  }

  template <class Visit>
  void for_each(Visit visit) {
    std::uint32_t number = next_;
    records_.for_each([&](Bytes record) { visit(view(record, number++)); });
  }

  bool empty() { return records_.empty(); }

  /// Removes the first one, which lasts until the next call.
  Trajectory take() { return view(records_.take(), next_++); }

 private:
  static Trajectory view(Bytes record, std::uint32_t number);

  RecordQueue records_;
  IdKinds kinds_;
  std::uint64_t count_ = 0;
  std::uint64_t points_ = 0;
  std::uint64_t global_points_ = 0;
  std::uint32_t next_ = 0;
  std::vector<std::uint64_t> ends_;  // Per rank, one past its last trajectory.
};

}  // namespace geoshard::cluster
