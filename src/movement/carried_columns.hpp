#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/read/kept_columns.hpp"
#include "io/read/read_table.hpp"
#include "movement/carried_text.hpp"

namespace geoshard {

/// The columns that travel with each fix as its text (see CarriedText), for all who want some.
class CarriedColumns {
 public:
  /// Some of them, by their places among all.
  using Selection = std::vector<std::size_t>;

  const std::vector<KeptColumn>& all() const { return all_; }

  Selection carry(std::span<const KeptColumn> columns);

  /// As text, after all others.
  void carry_last(const std::string& name) { all_.emplace_back(name); }

  /// Those that `--keep` names, in the form that suits that output. None if there is no output.
  Selection keep(Job& job, const Input& positions, std::span<const std::string> names,
                 const std::string& output);

  /// Adds a column for each. A name that is taken gets `kept_` in front.
  void add_to(std::vector<Column>& columns, const Selection& selection,
              const std::string& prefix = {}) const;

  /// For a job that reads a table itself: asks a file for them, after the other columns.
  void add_requests(const TableSchema& schema, std::vector<ColumnRequest>& requests) const;

  /// Of a row that was so requested. It lasts until the next call.
  Bytes text_of(const Rows& rows, std::size_t row, std::size_t other_columns) const;

  /// They point into the text, and last until the next call.
  std::span<const Bytes> cells(Bytes text, const Selection& selection) const;

  void append_values(std::vector<Value>& row, Bytes text, const Selection& selection) const;

 private:
  std::vector<KeptColumn> all_;
  mutable CarriedText text_;
  mutable std::vector<Bytes> all_cells_;
  mutable std::vector<Bytes> cells_;
};

}  // namespace geoshard
