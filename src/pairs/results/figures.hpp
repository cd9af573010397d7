#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/codec.hpp"
#include "core/numbers/decimal.hpp"
#include "core/numbers/exact_sum.hpp"
#include "pairs/results/operand.hpp"

namespace geoshard::pairs {

/// Of one column's values in some pairs. See aggregates.hpp.
struct Total {
  static constexpr Unscaled beyond = Unscaled{1} << 126;

  std::uint64_t count = 0;
  Verbatim<Unscaled> whole{};  ///< The sum of integers or of decimals' digits.
  ExactSum real;               ///< The sum of anything else.
  ExactSum weighted;
  ExactSum weights;
  Verbatim<Unscaled> least{beyond};  ///< A real is there as an integer of the same order.
  Verbatim<Unscaled> greatest{-beyond};

  void merge(const Total& other);

  std::size_t heap_bytes() const {
    return real.heap_bytes() + weighted.heap_bytes() + weights.heap_bytes();
  }

  static auto fields(auto& self) {
    return std::tie(self.count, self.whole, self.real, self.weighted, self.weights, self.least,
                    self.greatest);
  }
};

/// The columns of `--sum`, `--mean`, `--min` and `--max`, from a Total for each operand.
class Figures {
 public:
  /// Throws for an operand whose type has no such figure.
  Figures(const Request& request, OpenSides& inputs, std::span<const Column> pair_columns);

  const std::vector<Column>& columns() const { return columns_; }
  std::size_t pair_column_count() const { return pair_column_count_; }
  std::size_t total_count() const { return operands_.size(); }

  void add(std::span<Total> totals, const PairRow& row) const;

  /// They last until the next call.
  void append_values(std::vector<Value>& values, std::span<const Total> totals);

  struct SharedSum {
    std::string name;
    std::size_t total;
  };

  /// Those of the target's columns that are shared out.
  std::vector<SharedSum> shared_sums() const;

 private:
  enum class Kind : std::uint8_t { sum, mean, min, max };

  struct Use {
    Operand operand;
    bool is_added = false;
    bool is_shared = false;
    double divisor = 1;  ///< Of a decimal's digits.
  };

  struct Figure {
    Kind kind;
    std::size_t operand;
    Unscaled digits = 0;  ///< Room for a decimal value.
  };

  void add_figure(Kind kind, const std::string& flag, const Operand& operand);
  Value value_of(Figure& figure, const Total& total) const;

  bool shares_out_;
  std::size_t pair_column_count_;
  std::vector<Use> operands_;
  std::vector<Figure> figures_;
  std::vector<Column> columns_;
};

}  // namespace geoshard::pairs
