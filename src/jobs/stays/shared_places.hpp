#pragma once

#include <cstdint>
#include <utility>

#include "engine/components.hpp"
#include "engine/group_by_key.hpp"
#include "jobs/stays/tables.hpp"
#include "movement/cell_post.hpp"

namespace geoshard::stays {

/// Clusters all objects' stays together. Each tile of space is clustered with a rim of its
/// neighbours' stays, and the clusters that share a core stay are then joined.
class SharedPlaces {
 public:
  SharedPlaces(Job& job, const StaysOptions& options, Tables& tables);

  void add(const Stay& stay);

  /// Collective. Adds all stays and places to the tables.
  void finish();

 private:
  /// Numbers rise with the start, and then with the id. So a component's least is its first core
  /// stay.
  struct Numbered {
    std::uint64_t number = 0;
    Point centre;
    Bytes stay;  // Encoded, and only in the tile that holds the centre.
  };

  Box rim_of(Point centre) const;

  // All but the second are collective.
  void send_to_tiles(const SpaceTimeCells& cells, CellPost<Numbered>& post);
  void cluster_tile(CellPost<Numbered>& post, std::uint32_t cell, Components& components);
  void group_by_place(Components& components);
  void write_places();

  Job& job_;
  const StaysOptions& options_;
  Tables& tables_;
  CellPlanner planner_;
  GroupByKey<std::pair<std::int64_t, Bytes>, Stay> by_start_;
  GroupByKey<std::uint64_t, Stay, Bytes> by_place_;
};

}  // namespace geoshard::stays
