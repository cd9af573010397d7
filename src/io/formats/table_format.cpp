#include "io/formats/table_format.hpp"

#include <boost/algorithm/hex.hpp>
#include <iterator>

#include "core/numbers/decimal.hpp"
#include "core/numbers/number.hpp"
#include "core/time/time.hpp"

namespace geoshard {

void append_as_text(std::string& out, const Column& column, const Value& value) {
  if (const auto* const bytes = std::get_if<Bytes>(&value)) {
    if (column.type == ValueType::decimal) {
      return append_decimal(out, load<Unscaled>(bytes->data()), column.decimals);
    }
    boost::algorithm::hex(*bytes, std::back_inserter(out));
    return;
  }
  const std::int64_t number = std::get<std::int64_t>(value);
  switch (column.type) {
    case ValueType::boolean:
      out += number != 0 ? "true" : "false";
      return;
    case ValueType::time:
      return append_time(out, number);
    case ValueType::clock_time:
      append_time(out, number);
      return out.pop_back();
    case ValueType::date:
      append_time(out, number);
      return out.resize(out.rfind('T'));
    default:
      return append_integer(out, number);
  }
}

}  // namespace geoshard
