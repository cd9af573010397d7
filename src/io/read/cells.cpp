#include "io/read/cells.hpp"

#include <cmath>

#include "core/numbers/decimal.hpp"
#include "core/numbers/number.hpp"
#include "core/text.hpp"

namespace geoshard {
namespace {

/// Whether it is written as a code is, such as 007 or +49.
bool is_spelt_as_code(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  return number.starts_with('+') ||
         (number.size() > 1 && number[0] == '0' && number[1] >= '0' && number[1] <= '9');
}

template <class T>
bool put_if(std::string& out, const std::optional<T>& value) {
  if (value) put(out, *value);
  return value.has_value();
}

}  // namespace

Value value_of_cell(Bytes cell, ValueType type) {
  if (cell.empty()) return {};
  if (is_text(type) || type == ValueType::binary) {
    return cell.starts_with(cell_mark) ? cell.substr(1) : cell;
  }
  if (type == ValueType::decimal) return cell;
  return type == ValueType::real ? Value(load<double>(cell.data()))
                                 : load<std::int64_t>(cell.data());
}

std::optional<bool> parse_boolean(std::string_view text, bool is_lenient) {
  if (text.size() > 5) return std::nullopt;
  const std::string word = lower_case(text);
  if (word == "true" || word == "false") return word == "true";
  if (!is_lenient) return std::nullopt;
  if (word == "1" || word == "yes" || word == "t" || word == "y") return true;
  if (word == "0" || word == "no" || word == "f" || word == "n") return false;
  return std::nullopt;
}

bool CellParser::append(std::string& out, std::string_view text) const {
  if (type_.kind == ValueType::binary) {
    if (text.data() != nullptr) out.append(cell_mark) += text;
    return true;
  }
  text = trim(text);
  bool fits = false;
  switch (type_.kind) {
    case ValueType::boolean:
      fits = put_if<std::int64_t>(out, parse_boolean(text, is_lenient_));
      break;
    case ValueType::integer:
      fits = put_if(out, integer(text));
      break;
    case ValueType::real:
      fits = put_if(out, real(text));
      break;
    case ValueType::decimal:
      fits = (is_lenient_ || !is_spelt_as_code(text)) &&
             put_if(out, parse_decimal(text, decimal_mark_, type_.digits, type_.decimals));
      break;
    default:
      fits = put_if(out, time(text));
  }
  return fits || states_nothing(text);
}

std::optional<std::int64_t> CellParser::integer(std::string_view text) const {
  if (!is_lenient_ && is_spelt_as_code(text)) return std::nullopt;
  if (const auto whole = parse_integer(text)) return whole;
  // Data frames write 60.0 in a column that has gaps.
  const auto whole = parse_decimal(text, decimal_mark_, ColumnType::most_digits, 0);
  if (!whole || *whole < INT64_MIN || *whole > INT64_MAX) return std::nullopt;
  return static_cast<std::int64_t>(*whole);
}

std::optional<double> CellParser::real(std::string_view text) const {
  if (!is_lenient_ && is_spelt_as_code(text)) return std::nullopt;
  const std::optional<double> number = parse_number(text, decimal_mark_);
  if (!number) {
    const bool is_negative = text.starts_with('-');
    const std::string word = lower_case(text.substr(is_negative ? 1 : 0, 9));
    if (word != "inf" && word != "infinity") return std::nullopt;
    return is_negative ? -HUGE_VAL : HUGE_VAL;
  }
  if (is_lenient_ || std::abs(*number) < 0x1p53 ||
      text.find_first_not_of("-0123456789") != std::string_view::npos) {
    return number;
  }
  const auto whole = parse_integer(text);
  const bool is_exact = whole && static_cast<Unscaled>(*number) == *whole;
  return is_exact ? number : std::nullopt;
}

std::optional<std::int64_t> CellParser::time(std::string_view text) const {
  const std::optional<std::int64_t> time_us = times_.parse(text);
  if (!time_us) return std::nullopt;
  const bool states_zone = times_.latest_clock() != &times_.zone();
  if (type_.kind == ValueType::time) return states_zone || is_lenient_ ? time_us : std::nullopt;
  if (type_.kind == ValueType::clock_time) return states_zone ? std::nullopt : time_us;
  const bool has_clock = states_zone || text.find(':') != std::string_view::npos;
  return *time_us % day_us == 0 && (is_lenient_ || !has_clock) ? time_us : std::nullopt;
}

}  // namespace geoshard
