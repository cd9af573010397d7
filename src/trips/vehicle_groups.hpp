#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "core/hash.hpp"
#include "mpi/buckets.hpp"
#include "mpi/job.hpp"
#include "trips/id_table.hpp"
#include "trips/piece.hpp"

namespace geoshard::trips {

/// Brings all pieces of a vehicle together on one rank, in time order.
///
/// A hash of the id picks the rank and one of its buckets. A bucket is sorted in memory, mostly in
/// the cache; one that is too large for that goes through an external sort.
class VehicleGroups {
 public:
  using Visitor = FunctionRef<void(const Piece&, std::uint64_t order)>;

  VehicleGroups(Job& job, bool has_text);

  void add(const Piece& piece);

  /// Collective. Moves the pieces to their vehicles' ranks.
  void shuffle();

  /// Visits this rank's pieces, vehicle after vehicle, each by the time of its first fix and then
  /// by `order`, which rises with the place in the input.
  void drain(Visitor visit);

 private:
  struct Entry {
    std::int64_t time_us;
    std::uint64_t order;  // The source, above the record's offset in `records_`.

    bool operator<(const Entry& other) const {
      return time_us != other.time_us ? time_us < other.time_us : order < other.order;
    }
  };

  std::size_t bucket_of(std::uint64_t hash) const { return place_of(hash << 32, own_.count()); }
  void drain_in_memory(std::size_t bucket, Visitor visit);
  void drain_through_disk(std::size_t bucket, Visitor visit);
  void group_by_vehicle();
  void sort_by_time(std::span<Entry> vehicle);

  Job& job_;
  PieceCodec codec_;
  Buckets outgoing_;
  Buckets own_;

  // Reused from bucket to bucket.
  std::string records_;
  IdTable<std::size_t> group_ends_;
  std::vector<Entry> unsorted_;
  std::vector<std::uint32_t> vehicles_;
  std::vector<Entry> grouped_;
  std::vector<std::uint32_t> period_ends_;
};

}  // namespace geoshard::trips
