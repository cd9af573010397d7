#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "engine/id_table.hpp"
#include "geometry/distance/bounds_tree.hpp"
#include "jobs/encounters/chains.hpp"
#include "jobs/encounters/pair_walk.hpp"

namespace geoshard::encounters {

/// Finds the meetings among the chains of one cell after another.
class CellSearch {
 public:
  struct Rules {
    double within_m = 0;
    bool has_two_inputs = false;
    bool are_inputs_alike = false;  ///< One id is then one object in both.
  };

  using Sink = std::function<void(Bytes first_id, Bytes second_id, const Meeting&)>;

  CellSearch(Job& job, const SpaceTimeCells& cells, Rules rules, Sink sink);

  void add(const Chain& chain);

  /// Searches the chains that were added, and forgets them.
  void search(std::uint32_t cell);

 private:
  struct Held {
    std::uint32_t object = 0;
    std::uint32_t group = 0;
    bool is_of_second_input = false;
    Box reach;
    std::int64_t from_us = 0;
    std::int64_t to_us = 0;
    StepTrees::Node steps;
  };

  /// A chain as a box in longitude, latitude and scaled time.
  struct Item {
    distance::Bounds bounds;
    std::uint32_t chain = 0;
  };

  /// Over chains of one group and of like duration: one that lasts all day would spoil the boxes of
  /// brief ones.
  struct Tree {
    std::uint32_t group = 0;
    std::uint32_t root = 0;
    double degrees_per_us = 0;
  };

  struct Candidate {
    std::uint32_t other_object = 0;
    std::int64_t from_us = 0;
    std::array<std::uint32_t, 2> chains{};

    auto operator<=>(const Candidate&) const = default;
  };

  void number_objects_by_id();
  void build_trees();
  void find_candidates(std::uint32_t number, std::uint32_t cell);
  bool is_searched_in(std::uint32_t cell, const Held& first, const Held& second) const;
  void walk_candidates();

  Job& job_;
  const SpaceTimeCells& cells_;
  Rules rules_;
  Track fixes_;
  StepTrees steps_;
  ScratchArray<Held> chains_;
  IdTable<Nothing> objects_;
  IdTable<Nothing> groups_;
  std::vector<Bytes> ids_;  // Rising.
  std::vector<Item> items_;
  std::vector<distance::Node> nodes_;
  std::vector<Tree> trees_;  // By rising group.
  std::vector<Candidate> candidates_;
  std::array<std::uint32_t, 2> walked_objects_{};
  PairWalk walk_;
};

}  // namespace geoshard::encounters
