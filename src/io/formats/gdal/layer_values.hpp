#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "core/numbers/decimal.hpp"
#include "io/formats/table_format.hpp"

namespace geoshard {

/// The double that gives a decimal's digits back, if there is one.
std::optional<double> exact_double(Unscaled value, int decimals);

/// Turns what `take_value` gave into the types that GDAL has, and throws where that would lose
/// something.
class LayerValues {
 public:
  /// Both are for messages.
  LayerValues(std::string path, const char* format) : path_(std::move(path)), format_(format) {}

  // The results of the next two last until the next call.

  const std::string& text(const Column& column, Bytes value);

  /// A date, or a time with exactly three decimals.
  const std::string& iso_time(const Column& column, std::int64_t time_us);

  std::variant<std::int64_t, double> decimal(const Column& column, Unscaled value);

 private:
  std::string path_;
  const char* format_;
  std::string text_;
};

}  // namespace geoshard
