#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "stores/row_sample.hpp"

namespace geoshard::stores {

/// Rises from one input of a store to the next.
using InputId = std::int64_t;

/// Owns the rows that no known input accounts for, such as those of an older geoshard.
constexpr InputId unknown_input = 0;

using Periods = std::set<std::string, std::less<>>;

/// What a store remembers of one input: a file, files that were read as one, or a topic.
struct Input {
  struct Source {
    std::string name;  ///< A file's absolute path.
    std::uint64_t digest = 0;

    bool operator==(const Source&) const = default;
  };

  std::vector<Source> sources;
  std::string selection;  ///< The options that choose its rows and their periods.
  std::string settings;   ///< Those in which all inputs of a period must agree, as flags.
  std::uint64_t sums_digest = 0;
  RowSample rows;
  Periods periods;

  /// For messages.
  std::string name() const;

  std::string encode() const;
  static Input decode(std::string_view record);
};

}  // namespace geoshard::stores
