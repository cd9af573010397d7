#include "io/read/row_filter.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/read/cells.hpp"
#include "io/read/columns/column_types.hpp"
#include "io/read/columns/columns.hpp"
#include "io/read/columns/position_columns.hpp"

namespace geoshard {
namespace {

/// "60.0" as "60": data frames write whole numbers so in a column that has gaps.
std::string_view without_zero_fraction(std::string_view text, char decimal_mark) {
  const std::size_t mark = text.find(decimal_mark);
  if (mark == std::string_view::npos || !parse_number(text, decimal_mark)) return text;
  return text.find_first_not_of('0', mark + 1) == std::string_view::npos ? text.substr(0, mark)
                                                                         : text;
}

using Test = Condition::Test;

std::optional<long double> exact_number(std::string_view text, char decimal_mark = '.') {
  const std::optional<double> near = parse_number(text, decimal_mark);
  const auto whole = near && std::abs(*near) >= 0x1p53 ? parse_integer(text) : std::nullopt;
  if (whole) return *whole;
  return near;
}

/// `span_of` gives the least and the greatest value that a text stands for, and `next` the value
/// beside one.
template <class T, class SpanOf, class Next>
std::optional<std::pair<T, T>> range_of(Test test, const std::string& low, const std::string& high,
                                        SpanOf span_of, Next next) {
  constexpr std::pair all(std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
  const std::optional<std::pair<T, T>> from = low.empty() ? all : span_of(low);
  const std::optional<std::pair<T, T>> to = high.empty() ? all : span_of(high);
  if (!from || !to) return std::nullopt;
  if (from->first > to->second) throw UsageError("--where: " + low + " is above " + high);
  switch (test) {
    case Test::less:
      return std::pair(all.first, next(from->first, all.first));
    case Test::at_most:
      return std::pair(all.first, to->second);
    case Test::greater:
      return std::pair(next(to->second, all.second), all.second);
    case Test::at_least:
      return std::pair(from->first, all.second);
    default:
      return std::pair(from->first, to->second);
  }
}

/// Empty unless the condition is on "time", which stands for the time of a position.
std::vector<std::size_t> time_columns_of(const Condition& condition, const TableSchema& schema,
                                         const InputOptions& input) {
  if (lower_case(trim(condition.column)) != "time") return {};
  return position_time_columns(schema, input);
}

}  // namespace

bool has_column_for(const std::string& text, const TableSchema& schema, const InputOptions& input) {
  const Condition condition(text, schema.columns);
  return !time_columns_of(condition, schema, input).empty() ||
         find_column(schema, condition.column, "--where");
}

RowFilter::RowFilter(const std::string& text, const TableSchema& schema, const InputOptions& input,
                     std::vector<ColumnRequest>& requests)
    : text_(text), decimal_mark_(schema.decimal_mark) {
  const Condition condition(text, schema.columns);
  test_ = condition.test;
  std::vector<std::size_t> columns = time_columns_of(condition, schema, input);
  const bool is_position_time = !columns.empty();
  if (!is_position_time) columns = {column_named(schema, condition.column, "--where")};
  column_ = columns[0];
  type_ = type_of(schema, columns[0], input).kind;
  joiner_ = TimeJoiner(schema, columns);
  for (const std::size_t column : columns) {
    requests_.push_back(requests.size());
    requests.push_back({column});
  }

  const std::string& wanted = condition.operand;
  const bool orders = test_ != Test::equal && test_ != Test::unequal;
  const std::size_t dots = orders ? std::string::npos : wanted.find("..");
  const bool is_range = dots != std::string::npos;
  values_ = is_range ? std::vector{wanted.substr(0, dots), wanted.substr(dots + 2)}
            : orders ? std::vector{wanted}
                     : split(wanted, ',');
  for (std::string& value : values_) value = std::string(without_zero_fraction(trim(value), '.'));
  if (orders && values_[0].empty())
    throw UsageError("--where " + excerpt(text) + " compares with nothing");

  // A date is the same in every zone, unless it is a position's time.
  const bool is_date = type_ == ValueType::date && !is_position_time;
  if (bind_times(is_date ? "" : input.timezone, is_range)) {
    time_parser_ = time_parser_for(schema, columns, input);
    if (is_date) time_parser_ = TimeParser(std::string(time_parser_->format()));
  } else if (!is_range && !orders) {
    bind_list();
  } else if (!bind_numbers() && (is_range || type_ != ValueType::text)) {
    throw UsageError(
        "--where " + excerpt(text) +
            (is_range ? " is no range of numbers or times" : " compares with no number or time"),
        is_range ? "write the ends as in 5..20.5 or 2020-06-30T08:00..2020-06-30T09:00"
                 : "write it as 20.5 or 2020-06-30T08:00");
  }
}

bool RowFilter::bind_times(const std::string& timezone, bool is_range) {
  if (values_.front().empty() && values_.back().empty()) return false;
  const TimeParser iso("iso", TimeZone(timezone));
  // A date alone stands for its whole day.
  const auto span_of = [&](const std::string& text) -> std::optional<Span> {
    const auto first = parse_number(text) ? std::nullopt : iso.parse(text);
    const auto last = iso.parse(text.size() <= 10 ? text + "T23:59:59.999999" : text);
    if (!first || !last) return std::nullopt;
    return std::pair(*first, *last);
  };
  const auto next = [](std::int64_t time_us, std::int64_t towards) {
    return time_us + (towards < 0 ? -1 : 1);
  };
  std::vector<Span> spans;
  for (std::size_t i = 0; i < (is_range ? 1 : values_.size()); ++i) {
    if (!is_range && values_[i].empty()) return false;
    const std::string& high = is_range ? values_.back() : values_[i];
    const auto span = range_of<std::int64_t>(test_, values_[i], high, span_of, next);
    if (!span) return false;
    spans.push_back(*span);
  }
  times_us_ = std::move(spans);
  return true;
}

bool RowFilter::bind_numbers() {
  const auto span_of = [](const std::string& text) -> std::optional<std::pair<Number, Number>> {
    const auto number = exact_number(text);
    if (!number) return std::nullopt;
    return std::pair(*number, *number);
  };
  numbers_ = range_of<Number>(
      test_, values_.front(), values_.back(), span_of,
      [](Number number, Number towards) { return std::nextafter(number, towards); });
  return numbers_.has_value();
}

void RowFilter::bind_list() {
  std::ranges::sort(values_);
  for (const std::string& value : values_) {
    if (const auto number = typed_number(value, '.')) listed_numbers_.push_back(*number);
  }
  std::ranges::sort(listed_numbers_);
}

/// Where a value has several spellings.
std::optional<RowFilter::Number> RowFilter::typed_number(std::string_view text, char mark) const {
  if (type_ == ValueType::real || type_ == ValueType::decimal) return exact_number(text, mark);
  return type_ == ValueType::boolean ? parse_boolean(text, true) : std::nullopt;
}

std::string_view RowFilter::field(const RowBatch& batch, std::size_t row) const {
  const auto text = [&](std::size_t i) { return batch.columns[requests_[i]].text[row]; };
  return requests_.size() == 1 ? trim(text(0)) : joiner_.join(text).value_or("");
}

bool RowFilter::is_listed(std::string_view text) const {
  if (std::ranges::binary_search(values_, without_zero_fraction(text, decimal_mark_), std::less()))
    return true;
  // In a column of text, NA may be Namibia.
  if (values_[0].empty() && type_ != ValueType::text && states_nothing(text)) return true;
  const auto number = listed_numbers_.empty() ? std::nullopt : typed_number(text, decimal_mark_);
  return number && std::ranges::binary_search(listed_numbers_, *number);
}

std::optional<bool> RowFilter::matches(std::string_view text) const {
  const auto within = [text](const auto& value, const auto& range) -> std::optional<bool> {
    if (!value) return states_nothing(text) ? std::optional(false) : std::nullopt;
    return range.first <= *value && *value <= range.second;
  };
  if (time_parser_) {
    const std::optional<std::int64_t> time_us = time_parser_->parse(text);
    if (!time_us) return within(time_us, times_us_[0]);
    return std::ranges::any_of(times_us_, [&](const Span& span) { return *within(time_us, span); });
  }
  if (numbers_) return within(exact_number(text, decimal_mark_), *numbers_);
  if (test_ == Test::equal || test_ == Test::unequal) return is_listed(text);
  if (text.empty()) return false;
  if (text == values_[0]) return test_ == Test::at_most || test_ == Test::at_least;
  return (text < values_[0]) == (test_ == Test::less || test_ == Test::at_most);
}

RowFilter::Verdict RowFilter::judge(const RowBatch& batch, std::size_t row) const {
  const std::optional<bool> match = matches(field(batch, row));
  if (!match) return Verdict::unreadable;
  return *match != (test_ == Test::unequal) ? Verdict::keep : Verdict::drop;
}

/// A text is matched without the blanks around it, and without a fraction of zeros.
bool RowFilter::lists_any_within(const ValueRange& range) const {
  const std::string& least = range.least_text;
  const std::string& greatest = range.greatest_text;
  const bool may_lead_with_blank =
      least.empty() || static_cast<unsigned char>(least[0]) <= ' ' || (greatest[0] & 0x80) != 0;
  return std::ranges::any_of(values_, [&](const std::string& value) {
    if (value.empty() || range.kind == ValueRange::Kind::time) return true;
    if (range.kind == ValueRange::Kind::text) {
      return type_ != ValueType::text || may_lead_with_blank ||
             (value <= greatest && (value >= least || least.starts_with(value)));
    }
    const std::optional<Number> number = exact_number(value);
    return !number || (range.least <= *number && *number <= range.greatest);
  });
}

bool RowFilter::rules_out(const RowBlock& block) const {
  if (test_ == Test::unequal || requests_.size() > 1) return false;
  const std::optional<ValueRange> range = block.range_of(column_);
  if (!range) return false;
  const auto misses = [](Number least, Number greatest, const auto& wanted) {
    return greatest < wanted.first || least > wanted.second;
  };
  const auto misses_times = [&](Number least, Number greatest) {
    return std::ranges::all_of(times_us_,
                               [&](const Span& span) { return misses(least, greatest, span); });
  };
  const bool is_of_numbers = range->kind == ValueRange::Kind::number;
  if (time_parser_ && is_of_numbers && time_parser_->format().starts_with("epoch")) {
    const auto first = time_parser_->parse(fmt::format("{:.0f}", std::floor(range->least)));
    const auto last = time_parser_->parse(fmt::format("{:.0f}", std::ceil(range->greatest)));
    return first && last && misses_times(*first, *last);
  }
  if (time_parser_) {
    return range->kind == ValueRange::Kind::time && misses_times(range->least, range->greatest);
  }
  if (numbers_) return is_of_numbers && misses(range->least, range->greatest, *numbers_);
  return test_ == Test::equal && type_ != ValueType::boolean && !lists_any_within(*range);
}

std::string RowFilter::why_unreadable(const RowBatch& batch, std::size_t row) const {
  return excerpt(field(batch, row)) + " is not a " + (time_parser_ ? "time" : "number") +
         ", as --where " + excerpt(text_) + " needs";
}

}  // namespace geoshard
