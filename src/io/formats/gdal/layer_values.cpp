#include "io/formats/gdal/layer_values.hpp"

#include <fmt/format.h>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "core/time/time.hpp"
#include "geoshard/error.hpp"
#include "io/formats/gis_format.hpp"

namespace geoshard {

std::optional<double> exact_double(Unscaled value, int decimals) {
  std::string digits;
  append_decimal(digits, value, decimals);
  const double nearest = *parse_number(digits);
  digits.clear();
  append_number(digits, nearest);
  if (parse_decimal(digits, '.', ColumnType::most_digits, decimals) != value) return std::nullopt;
  return nearest;
}

const std::string& LayerValues::text(const Column& column, Bytes value) {
  text_.clear();
  append_taken_value(text_, column, value);
  if (text_.find('\0') == std::string::npos) return text_;
  throw Error(
      fmt::format("{}: a {} cannot hold the zero byte in {}", path_, format_, excerpt(text_)),
      "write Parquet or CSV");
}

const std::string& LayerValues::iso_time(const Column& column, std::int64_t time_us) {
  text_.clear();
  append_as_text(text_, column, floor_divide(time_us, 1000) * 1000);
  if (text_.find('-') != 4) {
    throw Error(
        fmt::format("{}: a {} has only the years 0 to 9999, and not {}", path_, format_, text_),
        "write Parquet or CSV");
  }
  constexpr std::size_t seconds_end = 19;
  if (text_.size() >= seconds_end && text_[seconds_end] != '.') text_.insert(seconds_end, ".000");
  return text_;
}

std::variant<std::int64_t, double> LayerValues::decimal(const Column& column, Unscaled value) {
  if (column.decimals == 0) {
    if (const auto whole = static_cast<std::int64_t>(value); whole == value) return whole;
  } else if (const auto real = exact_double(value, column.decimals)) {
    return *real;
  }
  text_.clear();
  append_decimal(text_, value, column.decimals);
  throw Error(fmt::format("{}: a {} has no number with all the digits of {}, in the column {}",
                          path_, format_, text_, excerpt(column.name)),
              "write Parquet, or give --types NAME=text or --types NAME=double");
}

}  // namespace geoshard
