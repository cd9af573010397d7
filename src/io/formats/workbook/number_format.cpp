#include "io/formats/workbook/number_format.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "core/time/time.hpp"

namespace geoshard {

NumberFormat::NumberFormat(std::string_view code) {
  constexpr auto absent = std::string_view::npos;
  std::string letters;  // Without literal text, colours and locales.
  for (std::size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
    if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else if (code[i] == '"' || code[i] == '[') {
      const std::size_t end = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
      const std::string_view within = code.substr(i + 1, end - i - 1);
      if (code[i] == '[' && within.find_first_not_of("hmsHMS") == absent) is_duration_ = true;
      i = end;
    } else {
      letters += code[i];
    }
  }
  letters = lower_case(letters);
  if (letters.find_first_not_of('0') == absent)
    least_digits_ = std::min<std::size_t>(letters.size(), 30);
  has_clock_ = is_duration_ || letters.find_first_of("hs") != absent;
  // Beside hours or seconds, an "m" is minutes.
  has_date_ = letters.find_first_of(has_clock_ ? "dy" : "dmy") != absent;
}

NumberFormat NumberFormat::built_in(std::int64_t id) {
  const auto within = [id](int first, int last) { return first <= id && id <= last; };
  if (id == 22 || id == 77) return NumberFormat("d h");
  if (id == 46 || id == 79) return NumberFormat("[h]");
  if (within(18, 21) || within(32, 33) || within(45, 47) || within(75, 80))
    return NumberFormat("h");
  // The higher ones are those of East Asia and Thailand.
  if (within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81))
    return NumberFormat("d");
  return {};
}

SheetCell NumberFormat::cell_of(std::string number, bool counts_from_1904) const {
  constexpr double days_to_year_10000 = 2'958'466;
  const std::optional<double> days = has_date_ || has_clock_ ? parse_number(number) : std::nullopt;
  if (!days || !(std::abs(*days) < days_to_year_10000)) {
    SheetCell cell = number_cell(std::move(number));
    if (cell.is_number && cell.text.size() < least_digits_ &&
        cell.text.find_first_not_of("0123456789") == std::string::npos) {
      cell.text.insert(0, least_digits_ - cell.text.size(), '0');
    }
    return cell;
  }
  if (is_duration_ || (!has_date_ && *days < 1)) return {clock_text(*days * 86'400)};

  // Excel counts a 29 February 1900. A double of days is good to the millisecond.
  const bool is_before_leap = *days >= 1 && *days < 60;
  const std::int64_t zero_us =
      counts_from_1904 ? time_of({1904, 1, 1}) : time_of({1899, 12, is_before_leap ? 31 : 30});
  const std::int64_t time_us = zero_us + (std::llround(*days * 86'400'000) * 1000);
  std::string text = format_time(time_us);
  text.resize(!has_clock_ && time_us % day_us == 0 ? text.find('T') : text.size() - 1);
  return {text};
}

}  // namespace geoshard
