#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "io/write/result_table.hpp"

namespace geoshard {

inline Value count_value(std::uint64_t count) { return static_cast<std::int64_t>(count); }

/// A ResultTable whose rows are built up piece by piece, and may end with a geometry.
class RowTable {
 public:
  using Draw = FunctionRef<Value(GeometryBuilder&)>;

  /// Collective.
  RowTable(Job& job, const std::string& path, const TableLayout& layout,
           Audience audience = Audience::both)
      : table_(job, path, layout, audience), last_type_(layout.columns.back().type) {}

  /// Whether `end_row` calls its `draw`.
  bool draws() const {
    return last_type_ == ValueType::written_geometry ||
           (last_type_ == ValueType::geometry && table_.holds_geometry());
  }

  std::vector<Value>& row() { return row_; }
  void append(std::initializer_list<Value> values) { row_.insert(row_.end(), values); }

  void end_row(Bytes key, Draw draw) {
    if (draws()) {
      row_.push_back(draw(builder_));
    } else if (last_type_ == ValueType::geometry) {
      row_.emplace_back();
    }
    table_.add(key, row_);
    row_.clear();
  }

  void end_row(Bytes key, Point place) {
    end_row(key, [place](GeometryBuilder& builder) { return builder.point(place); });
  }

  /// Collective. See ResultTable::finish.
  std::uint64_t finish() { return table_.finish(); }

 private:
  ResultTable table_;
  ValueType last_type_;
  std::vector<Value> row_;
  GeometryBuilder builder_;
};

}  // namespace geoshard
