#pragma once

#include <cstdint>
#include <string>

#include "core/sort_key.hpp"
#include "engine/job.hpp"
#include "engine/sorter.hpp"
#include "pairs/record.hpp"

namespace geoshard::pairs {

/// Brings to one rank what several batches found about a row: counts or partners.
/// A row may have any number of notes, since they spill and are never held together.
class SpreadRows {
 public:
  struct Row {
    Side side = source;
    const Record* record = nullptr;  ///< If it was added.
  };

  explicit SpreadRows(Job& job) : job_(job), parts_(job.pool()) {}

  /// At most once for a row: from the batch that speaks for it. A `first_note` that is not empty
  /// is visited before all others, and costs less than one of its own.
  void add_record(Side side, const Record& record, Bytes first_note = {});

  void add_note(Side side, std::uint64_t row, Bytes note);

  /// Collective. For each row that has a record or a note, one rank visits its notes in the order
  /// of their bytes, and then its end. Notes are not aligned.
  void gather(FunctionRef<void(const Row&, Bytes note)> on_note,
              FunctionRef<void(const Row&)> on_end);

 private:
  /// The first byte of a part, by which a row's record comes before its notes.
  enum class Kind : char { record, note };

  void add(Side side, std::uint64_t row, Kind kind, Bytes record, Bytes note);

  Job& job_;
  Sorter parts_;
  SortKey key_;
  std::string value_;
};

}  // namespace geoshard::pairs
