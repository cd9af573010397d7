#include "io/read/columns/column_types.hpp"

#include <algorithm>

#include "core/numbers/decimal.hpp"
#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/read/cells.hpp"
#include "io/read/columns/columns.hpp"

namespace geoshard {
namespace {

using Values = std::vector<std::string>;

bool all_fit(const Values& values, CellParser parser) {
  std::string cell;
  return std::ranges::all_of(values,
                             [&](const std::string& value) { return parser.append(cell, value); });
}

/// Codes and versions such as 1.2.10 or 0800-12-12 would read as dates too.
bool is_surely_time(const std::string& value, const TimeParser& parser) {
  const auto time_us = parser.parse(value);
  if (!time_us) return false;
  const int year = civil_time(*time_us).year;
  return year >= 1700 && year <= 2300 &&
         (value.find(':') != std::string::npos ||
          value.find(std::to_string(year)) != std::string::npos);
}

std::optional<ColumnType> guess_time(const TableSchema& schema, std::size_t column,
                                     const Values& values, const InputOptions& options) {
  if (std::ranges::any_of(
          values, [](const std::string& value) { return parse_number(value).has_value(); })) {
    return std::nullopt;
  }
  TimeParser parser;
  try {
    parser = TimeParser(time_format_of(schema, column, options));
  } catch (const Error&) {
    return std::nullopt;  // Text is never wrong.
  }
  if (std::ranges::none_of(
          values, [&](const std::string& value) { return is_surely_time(value, parser); })) {
    return std::nullopt;
  }
  for (const ValueType kind : {ValueType::date, ValueType::clock_time, ValueType::time}) {
    if (all_fit(values, CellParser({kind}, '.', parser, false))) return ColumnType{kind};
  }
  return std::nullopt;
}

ColumnType guess_type(const TableSchema& schema, std::size_t column, const InputOptions& options) {
  const Values values = sample_values(schema, column);
  if (values.empty()) return {};
  // "60.0" fits a column of integers, but says that this is none.
  const bool has_fraction =
      std::ranges::any_of(values, [](const std::string& value) { return !parse_integer(value); });
  for (const ValueType kind :
       {ValueType::boolean, has_fraction ? ValueType::real : ValueType::integer}) {
    if (all_fit(values, CellParser({kind}, schema.decimal_mark, TimeParser(), false)))
      return {kind};
  }
  return guess_time(schema, column, values, options).value_or(ColumnType());
}

/// Tells a clock time from an instant, and gives a bare decimal its digits.
ColumnType completed(ColumnType type, const TableSchema& schema, std::size_t column,
                     const InputOptions& options) {
  const Values values = sample_values(schema, column);
  if (type.kind == ValueType::time && !values.empty()) {
    const TimeParser parser(time_format_of(schema, column, options));
    const bool states_zone = std::ranges::any_of(values, [&](const std::string& value) {
      return parser.parse(value) && parser.latest_clock() != &parser.zone();
    });
    if (!states_zone) type.kind = ValueType::clock_time;
  }
  if (type.kind == ValueType::decimal && type.digits == 0) {
    type.digits = ColumnType::most_digits;
    for (const std::string& value : values) {
      for (int decimals = type.decimals; decimals <= type.digits; ++decimals) {
        if (!parse_decimal(value, schema.decimal_mark, type.digits, decimals)) continue;
        type.decimals = decimals;
        break;
      }
    }
  }
  return type;
}

}  // namespace

TypeFlag::TypeFlag(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  const auto named =
      equals == std::string::npos ? std::nullopt : type_named(text.substr(equals + 1));
  if (!named) {
    throw UsageError("--types " + excerpt(text) + " is not NAME=TYPE",
                     "the types are text, boolean, integer, double, decimal or "
                     "decimal(DIGITS,DECIMALS), date and timestamp");
  }
  column = text.substr(0, equals);
  type = *named;
}

void require_typed_columns(std::initializer_list<const TableSchema*> schemas,
                           std::span<const std::string> types) {
  for (const std::string& text : types) {
    const std::string name = TypeFlag(text).column;
    const auto may_have_it = [&](const TableSchema* schema) {
      return schema->columns.empty() || find_column(*schema, name, "--types");
    };
    if (std::ranges::none_of(schemas, may_have_it))
      column_named(**schemas.begin(), name, "--types");
  }
}

std::optional<ColumnType> given_type(const TableSchema& schema, std::size_t column,
                                     const InputOptions& options) {
  std::optional<ColumnType> type;
  for (const std::string& text : options.types) {
    const TypeFlag flag(text);
    if (find_column(schema, flag.column, "--types") == column) type = flag.type;
  }
  return type;
}

ColumnType type_of(const TableSchema& schema, std::size_t column, const InputOptions& options) {
  if (const auto given = given_type(schema, column, options)) {
    return completed(*given, schema, column, options);
  }
  if (schema.types.empty() || !schema.types[column]) return guess_type(schema, column, options);
  const ColumnType stated = *schema.types[column];
  if (stated.kind == ValueType::text && schema.times_are_text) {
    return guess_time(schema, column, sample_values(schema, column), options).value_or(stated);
  }
  return schema.gives_cells || schema.times_in_utc ? stated
                                                   : completed(stated, schema, column, options);
}

std::string time_format_of(const TableSchema& schema, std::size_t column,
                           const InputOptions& options) {
  const Values values = sample_values(schema, column);
  // The flag is about the job's time, which other columns need not follow.
  if (!options.time_format.empty() && !values.empty() &&
      TimeParser(options.time_format).parse(values[0])) {
    return options.time_format;
  }
  try {
    return detect_time_format(values, TimeZone(), date_order_of(schema, column));
  } catch (const Error& error) {
    throw Error(schema.path + ": " + error.what(), error.hint());
  }
}

}  // namespace geoshard
