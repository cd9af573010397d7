#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>

#include "io/formats/table_format.hpp"
#include "io/write/ordered_output.hpp"
#include "io/write/table_sample.hpp"

namespace geoshard {

/// The format in which the job writes a table to that path.
std::unique_ptr<TableFormat> make_table_format(const Job& job, const std::string& path,
                                               const TableLayout& layout);

/// Collective. Counts, and warns of, what a format had to change in this rank's rows.
void report_findings(Job& job, const std::string& role, const RowFindings& own);

/// Who gets a table's rows: its file, the run's map if it has one, or both.
enum class Audience : std::uint8_t { both, file, map };

/// The one table writer: typed rows from any rank, in any order, to a file of any format.
class ResultTable {
 public:
  /// Collective. Make it before the work, so that a path that cannot be written fails early.
  ResultTable(Job& job, const std::string& path, const TableLayout& layout,
              Audience audience = Audience::both);

  /// Whether the file or the map does. If not, a job can save itself the geometry and pass no value
  /// for it.
  bool holds_geometry() const { return sample_ || (format_ && format_->holds_geometry()); }

  /// A value per column. `key` (see SortKey) gives the row's place in the file.
  void add(Bytes key, std::span<const Value> row);
  void add(Bytes key, std::initializer_list<Value> row) { add(key, {row.begin(), row.size()}); }

  /// Collective. Writes the rows and returns how many. The file appears when the job ends.
  std::uint64_t finish();

 private:
  Job& job_;
  std::string role_;
  std::unique_ptr<TableFormat> format_;
  std::unique_ptr<OrderedOutput> output_;
  std::unique_ptr<TableSample> sample_;
  std::string record_;
};

}  // namespace geoshard
