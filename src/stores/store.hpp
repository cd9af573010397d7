#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"
#include "stores/input.hpp"

namespace geoshard::stores {

/// A row's sums are text that only its job understands. This adds two, exactly and so in any order.
using AddSums = std::string (*)(std::string_view, std::string_view);

/// What a table holds of a row's sums. Anything after a semicolon only keeps them exact.
inline std::string_view shown_part(std::string_view sums) { return sums.substr(0, sums.find(';')); }

/// A table of sums by period and key that many runs add to. Beside it lie its inputs, and each
/// one's share of every row. Only rank 0 has one.
class Store {
 public:
  using RowVisitor =
      FunctionRef<void(std::string_view period, std::string_view key, std::string_view sums)>;
  using PageVisitor = FunctionRef<void(std::string_view period, std::string_view page)>;

  virtual ~Store() = default;

  /// For messages.
  virtual std::string name() const = 0;

  /// All that follows is for `change` to call. It takes effect whole or not at all, is on disk when
  /// this returns, and is tried again after a server's trouble.
  virtual void update(FunctionRef<void()> change) = 0;

  virtual std::map<InputId, std::string> read_inputs() = 0;

  /// An id that no run at the same time will use, provided that it is above those in use.
  virtual InputId least_new_id() const { return unknown_input + 1; }

  /// An empty record removes the input.
  virtual void write_input(InputId id, std::string_view record) = 0;

  /// Visits the table's rows and the pages of shares, in any order. Returns the periods that a
  /// failed run has left in need of writing.
  virtual Periods read(const Periods& periods, RowVisitor rows, PageVisitor pages) = 0;

  /// Discards the shares of a period that was read. All its rows and new pages follow.
  virtual void begin_period(std::string_view period) = 0;

  /// Empty sums mean that there was, or will be, no such row.
  virtual void write_row(std::string_view key, std::string_view before, std::string_view after) = 0;

  virtual void write_page(std::string_view page) = 0;
  virtual void end_period() {}
};

/// A page of shares ends after the entry that passes this size.
constexpr std::size_t page_bytes = 16 << 10;

}  // namespace geoshard::stores
