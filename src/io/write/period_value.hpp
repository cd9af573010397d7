#pragma once

#include <cstdint>
#include <string>

#include "core/time/calendar.hpp"
#include "io/formats/table_format.hpp"

namespace geoshard {

/// For a column of the calendar's `type()`. A period's name is kept in `room`.
inline Value period_value(const Calendar& calendar, Calendar::Period period, std::string& room) {
  return calendar.recurs() ? Value(std::int64_t{period}) : Bytes(room = calendar.name_of(period));
}

}  // namespace geoshard
