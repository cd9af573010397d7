#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "jobs/traffic/intake.hpp"
#include "jobs/traffic/ledger.hpp"
#include "stores/row_sample.hpp"

// A stream runs in rounds. Rank 0 sends a Plan, each rank reads its partitions for a while, and
// sends back a Harvest. Between rounds only rank 0 has state, so any rank count can resume it.

namespace geoshard::traffic {

constexpr std::int64_t no_end = INT64_MAX;

struct Bookmark {
  std::int64_t next_offset = 0;
  PartitionClock clock;
};

struct Assignment {
  Bookmark bookmark;
  std::int64_t end_offset = no_end;
  bool is_held = false;  ///< It is too far ahead of the others, and sits this round out.

  bool is_finished() const { return bookmark.next_offset >= end_offset; }
};

struct Plan {
  bool is_over = false;
  Frontier frontier;
  std::vector<Assignment> partitions;  ///< Rank r reads those numbered r, r + ranks, ...
};

struct PartitionReport {
  std::int64_t partition = 0;
  Bookmark bookmark;
  std::int64_t lag = 0;  ///< In offsets.

  /// It had no message all round, and then its broker confirmed that there is none to read.
  bool is_quiet = false;
};

struct SetAsideMessage {
  std::string reason;
  std::int64_t partition = 0;
  std::int64_t offset = 0;
  std::string text;
};

struct Harvest {
  bool stop_requested = false;
  std::uint64_t messages = 0;
  std::string trouble;            ///< Set if a partition cannot be read.
  std::string first_bad_message;  ///< Its place and what is wrong with it.
  std::vector<PartitionReport> partitions;
  std::vector<Cell> cells;
  stores::RowSample events;  ///< Only for a database.
  std::vector<SetAsideMessage> set_aside;
};

}  // namespace geoshard::traffic
