#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "geoshard/options.hpp"
#include "geoshard/pairing.hpp"
#include "pairs/filters/filter.hpp"
#include "pairs/record.hpp"

namespace geoshard::pairs {

/// What is done with an invalid shape.
enum class Invalid : std::uint8_t { repair, skip, fail };

/// What a two-sided job asks for. The partitioner and the memory are those of its Job.
struct Request {
  bool self_join() const { return inputs[target].paths.empty(); }
  const InputOptions& input(Side side) const { return inputs[self_join() ? source : side]; }

  /// Either side may be the one that is shifted, so the flag of one holds for both.
  bool allows_ballpark() const {
    return inputs[source].allow_ballpark || inputs[target].allow_ballpark;
  }

  const std::string& until(Side side) const {
    return side == source ? pairing.source_until : pairing.target_until;
  }

  bool compares_times() const {
    return pairing.during_s || !until(source).empty() || !until(target).empty();
  }

  bool summarises() const { return counts || does_more_than_count(); }

  bool does_more_than_count() const {
    return !(pairing.sum.empty() && pairing.mean.empty() && pairing.min.empty() &&
             pairing.max.empty() && pairing.distinct.empty() && pairing.by.empty() &&
             pairing.period.empty());
  }

  PerSide<InputOptions> inputs;  ///< If the target has no paths, the source is both sides.
  Invalid invalid = Invalid::repair;
  std::string invalid_rows;  ///< A file that lists them, if any.
  bool skips_collections = false;
  bool renumbers_sources = false;  ///< Source rows that are left out get no number.

  PerSide<bool> shown = {true, true};  ///< Only these sides carry ids and kept columns.
  bool row_ids = false;                ///< No id column is looked for.
  std::vector<std::string> keep;       ///< NAME, source.NAME or target.NAME; NAME may be all.
  bool keeps_types = false;            ///< The kept columns are carried as cells.
  bool carries_home_shapes = false;    ///< Sources keep their shapes in Systems::home as well.

  PairingOptions pairing;
  bool excludes_own_row = false;
  bool counts = false;
  bool shares_out = false;       ///< Sums and means go by the shares and weights of the pairs.
  bool lists_unmatched = false;  ///< Those of the side that is shown, in place of pairs.
  std::string output;
  std::string output_geometry;

  std::string algorithm = "auto";       ///< One of `algorithm_names`.
  TileSize static_tile = {0.01, 0.01};  ///< For the algorithms that take one.
};

}  // namespace geoshard::pairs
