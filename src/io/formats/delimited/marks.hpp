#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace geoshard {

struct MarkCount {
  std::size_t marks = 0;
  bool is_ascii = true;
  std::size_t firsts = 0;  ///< Those of the first wanted byte.
};

/// Writes the positions of all bytes that equal one of `wanted`, with the best vector instructions
/// that this processor has. `positions` needs room for `text.size() + mark_slack` entries.
MarkCount find_marks(std::string_view text, std::array<char, 3> wanted, std::uint32_t* positions);

/// The same with the instructions that every processor of its family has.
MarkCount find_marks_portably(std::string_view text, std::array<char, 3> wanted,
                              std::uint32_t* positions);

constexpr std::size_t mark_slack = 16;

}  // namespace geoshard
