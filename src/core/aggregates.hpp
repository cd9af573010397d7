#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <set>
#include <string>

#include "core/codec.hpp"
#include "core/numbers/exact_sum.hpp"

// An aggregate starts empty, takes values with `add`, and takes all of another with `merge`. Its
// result depends neither on the order nor on the grouping, and the codec can send it. One that
// allocates tells how much by `heap_bytes`. A plain struct of aggregates is one too.

namespace geoshard {

struct Count {
  std::uint64_t value = 0;

  void add() { ++value; }
  void merge(const Count& other) { value += other.value; }
};

/// Of numbers other than NaN. -0 counts as 0, or the order would decide between them.
template <class T>
struct Min {
  using Limits = std::numeric_limits<T>;
  T value = Limits::has_infinity ? Limits::infinity() : Limits::max();

  void add(T number) { value = std::min<T>(value, number + T{0}); }
  void merge(const Min& other) { add(other.value); }
};

template <class T>
struct Max {
  using Limits = std::numeric_limits<T>;
  T value = Limits::has_infinity ? -Limits::infinity() : Limits::min();

  void add(T number) { value = std::max<T>(value, number + T{0}); }
  void merge(const Max& other) { add(other.value); }
};

/// Of finite numbers.
struct Statistics {
  Count count;
  ExactSum sum;
  Min<double> min;
  Max<double> max;

  void add(double number) {
    count.add();
    sum.add(number);
    min.add(number);
    max.add(number);
  }

  /// The rounded sum over the count; NaN without numbers.
  double mean() const { return sum.value() / static_cast<double>(count.value); }
};

/// Holds every different value. Where those of one key may not fit in memory, make them part of
/// the key instead: see ReduceByKey::shuffle.
class Distinct {
 public:
  void add(Bytes value) {
    if (values_.contains(value)) return;
    values_.emplace(value);
    heap_bytes_ += value.size() + node_bytes;
  }

  void merge(const Distinct& other) {
    for (const std::string& value : other.values_) add(value);
  }

  std::uint64_t count() const { return values_.size(); }
  std::size_t heap_bytes() const { return heap_bytes_; }
  static auto fields(auto& self) { return std::tie(self.values_, self.heap_bytes_); }

 private:
  static constexpr std::size_t node_bytes = 96;

  std::set<std::string, std::less<>> values_;
  std::size_t heap_bytes_ = 0;
};

template <class Aggregate>
void merge_into(Aggregate& into, const Aggregate& other) {
  if constexpr (requires { into.merge(other); }) {
    into.merge(other);
  } else if constexpr (codec::Optional<Aggregate>) {
    if (other) merge_into(into ? *into : into.emplace(), *other);
  } else if constexpr (!std::is_empty_v<Aggregate>) {
    boost::pfr::for_each_field(into, [&other](auto& field, auto index) {
      merge_into(field, boost::pfr::get<index>(other));
    });
  }
}

template <class Aggregate>
[[gnu::always_inline]] inline std::size_t heap_bytes_of(const Aggregate& aggregate) {
  if constexpr (requires { aggregate.heap_bytes(); }) {
    return aggregate.heap_bytes();
  } else if constexpr (std::is_trivially_destructible_v<Aggregate>) {
    return 0;
  } else if constexpr (codec::Optional<Aggregate>) {
    return aggregate ? heap_bytes_of(*aggregate) : 0;
  } else {
    std::size_t bytes = 0;
    codec::for_each_field(aggregate,
                          [&bytes](const auto& field) { bytes += heap_bytes_of(field); });
    return bytes;
  }
}

}  // namespace geoshard
