#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "geometry/relate/matrix.hpp"
#include "geoshard/join.hpp"
#include "pairs/request.hpp"

namespace geoshard::join {

using namespace pairs;

/// A bit for each Relation.
using RelationSet = std::uint16_t;

constexpr RelationSet set_of(Relation relation) { return 1U << static_cast<int>(relation); }
constexpr RelationSet every_relation = (1U << all_relations.size()) - 1;

enum class Triples : std::uint8_t { none, geosparql, jedai };

/// JoinOptions that have been checked, with the preset and the defaults filled in.
struct Settings : JoinOptions {
  /// Throws a UsageError for an unknown value, or for an option that would be ignored.
  explicit Settings(const JoinOptions& options);

  /// Whether the output shows rows of that side.
  bool shows(Side side) const { return !listed || listed == side; }

  RelationSet wanted = every_relation;
  Triples triples = Triples::none;
  std::optional<Side> listed;  ///< The output has rows of this side in place of pairs.
  Request request;             ///< Of the steps that the join shares with other two-sided jobs.
};

/// The values of a flag that takes one out of several, such as "preset".
std::vector<std::string> choices_of(std::string_view flag);

}  // namespace geoshard::join
