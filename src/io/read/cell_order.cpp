#include "io/read/cell_order.hpp"

#include <cmath>
#include <cstdint>

#include "core/numbers/decimal.hpp"

namespace geoshard {

Value comparable(Value value) {
  if (auto* const real = std::get_if<double>(&value)) {
    *real += 0.0;
    if (std::isnan(*real)) value.emplace<std::monostate>();
  }
  return value;
}

void append_in_order(SortKey& key, const Value& value, ValueType type) {
  key.text(value.index() == 0 ? "" : "+");
  if (const auto* const whole = std::get_if<std::int64_t>(&value)) key.integer(*whole);
  if (const auto* const real = std::get_if<double>(&value)) key.real(*real);
  const auto* const bytes = std::get_if<Bytes>(&value);
  if (bytes == nullptr) return;
  if (type == ValueType::decimal) {
    const auto digits = load<Unscaled>(bytes->data());
    key.integer(static_cast<std::int64_t>(digits >> 64))
        .natural(static_cast<std::uint64_t>(digits));
  } else {
    key.text(*bytes);
  }
}

}  // namespace geoshard
