#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/time/calendar.hpp"
#include "geoshard/hexbin.hpp"
#include "io/write/period_value.hpp"

namespace geoshard::hexbin {

/// Always 0 without `--period`.
using Period = Calendar::Period;

/// Those of `--period`, or the one of `--period-label`.
class Periods {
 public:
  explicit Periods(const HexbinOptions& options) : name_(options.period_label) {
    if (!options.period.empty()) calendar_.emplace(options.period, options.positions.timezone);
  }

  bool need_time() const { return calendar_.has_value(); }
  bool recur() const { return calendar_ && calendar_->recurs(); }

  void find(std::span<const std::int64_t> times_us, std::span<Period> periods) const {
    for (std::size_t row = 0; row < times_us.size(); ++row)
      periods[row] = calendar_->period_of(times_us[row]);
  }

  // A name lasts until the next call of either.
  Value value(Period period) {
    return calendar_ ? period_value(*calendar_, period, name_) : Bytes(name_);
  }

  const std::string& name(Period period) {
    return calendar_ ? name_ = calendar_->name_of(period) : name_;
  }

 private:
  std::optional<Calendar> calendar_;
  std::string name_;
};

}  // namespace geoshard::hexbin
