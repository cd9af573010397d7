#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/formats/table_file.hpp"

namespace geoshard {

/// Which columns of a file may have each role, such as "start_time" or "passengers".
class ColumnRoles {
 public:
  /// `assignments` are ROLE=COLUMN. Throws a UsageError for an unknown role.
  ColumnRoles(const TableSchema& schema, std::span<const std::string> assignments);

  /// The columns that the user gave, by role.
  const std::map<std::string, std::string>& named() const { return named_; }

  /// The column that the user gave, or else those with a usual name, best first.
  std::vector<std::size_t> candidates(const std::string& role) const;

  std::optional<std::size_t> best(const std::string& role) const;

  /// For a "location" role: the column whose name says that it holds the zones' own LocationID.
  std::optional<std::size_t> zone_ids(const std::string& role) const;

 private:
  std::vector<std::size_t> columns_among(const std::vector<std::string>& usual_names) const;

  const TableSchema& schema_;
  std::string letters_;  // Of the header. They rule out most of the many usual names at once.
  std::map<std::string, std::string> named_;
};

}  // namespace geoshard
