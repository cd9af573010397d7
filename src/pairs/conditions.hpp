#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/time/time.hpp"
#include "pairs/opening.hpp"

namespace geoshard::pairs {

/// What two rows must have in common to pair, wherever they lie: `--same` and `--during`.
class Conditions {
 public:
  /// Has the inputs carry the columns that it compares.
  Conditions(const Request& request, OpenSides& inputs);

  bool compare_values() const { return !keys_.empty() || during_us_; }
  bool exclude_own_row() const { return excludes_own_row_; }

  bool admit(const Record& own, const Record& partner) const {
    return !(excludes_own_row_ && own.row == partner.row) && agree(own, partner);
  }

  /// The same without regard to their row numbers.
  bool agree(const Record& own, const Record& partner) const {
    return (keys_.empty() || keys_agree(own, partner)) &&
           (!during_us_ || times_agree(own, partner));
  }

  /// Equal for rows that agree. Nothing for a row that lacks a value, and so agrees with none.
  std::optional<std::uint64_t> hash_of(Side side, const Record& record) const;

  /// Collective. Counts such rows.
  void count_rows_without_values(Job& job, Side side, Buckets& records) const;

 private:
  struct Key {
    PerSide<std::size_t> cells{};
    ValueType type = ValueType::text;

    Bytes value(Side side, const Record& record) const;
  };

  struct Span {
    std::int64_t start_us;
    std::int64_t end_us;
  };

  void add_key(const std::string& names, OpenSides& inputs);
  bool keys_agree(const Record& own, const Record& partner) const;
  bool times_agree(const Record& own, const Record& partner) const;
  std::optional<Span> span_of(Side side, const Record& record) const;

  bool excludes_own_row_;
  std::vector<Key> keys_;
  std::optional<std::int64_t> during_us_;
  PerSide<std::size_t> start_cells_{};
  PerSide<std::size_t> end_cells_{};
  PerSide<std::optional<TimeZone>> zones_of_days_;
};

}  // namespace geoshard::pairs
