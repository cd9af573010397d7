#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/sort_key.hpp"
#include "io/read/kept_columns.hpp"

namespace geoshard {

/// The columns of `--by`, and the keys of the groups that their cells make.
class GroupColumns {
 public:
  GroupColumns(const Input& input, std::span<const std::string> names);

  const std::vector<KeptColumn>& kept() const { return kept_; }

  /// A name that is taken gets `by_` in front.
  void add_to(std::vector<Column>& columns, std::span<const Column> later = {}) const;

  /// Takes a cell for each column. Keys are ordered as the values are, nulls first. It lasts until
  /// the next call.
  Bytes key_of(std::span<const Bytes> cells);

  /// They point into the key.
  void append_values(std::vector<Value>& row, Bytes key) const;

 private:
  std::vector<KeptColumn> kept_;
  SortKey order_;
  std::string key_;
};

/// With `prefix` in front as often as it takes to differ from the others in any letter case.
std::string free_name(std::string name, std::string_view prefix, std::span<const Column> others,
                      std::span<const Column> more = {});

}  // namespace geoshard
