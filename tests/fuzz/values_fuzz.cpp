// The parsers of one field or one flag. Each gives a value or an Error, its quick way agrees with
// its general one, and what it reads survives being written.

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "core/numbers/decimal.hpp"
#include "core/numbers/number.hpp"
#include "core/numbers/quantity.hpp"
#include "core/numbers/short_decimal.hpp"
#include "core/time/time_parser.hpp"
#include "core/url.hpp"
#include "core/utf8.hpp"
#include "geoshard/error.hpp"
#include "io/formats/workbook/number_format.hpp"
#include "io/read/condition.hpp"
#include "jobs/hexbin/geohex.hpp"
#include "movement/events/event.hpp"

namespace {

using namespace geoshard;
using Text = std::string_view;

void expect(bool holds) {
  if (!holds) std::abort();
}

void check_times(Text text) {
  for (const char* const format :
       {"iso", "day-first", "month-first", "epoch", "epoch-ms", "epoch-us", "epoch-ns"}) {
    const TimeParser parser(format);
    const auto time_us = parser.parse(text);
    expect(time_us == parser.parse(std::string(text) + " "));  // The space leaves the quick way.
    std::int64_t usual_us = 0;
    parser.parse_usual({&text, 1}, {&usual_us, 1});
    expect(usual_us == TimeParser::unusual || usual_us == time_us);
    if (!time_us) continue;
    const int year = civil_time(*time_us).year;
    expect(year < 1 || year > 9999 || TimeParser().parse(format_time(*time_us)) == time_us);
  }
  const std::string value(text);
  detect_time_format({&value, 1});
}

void check_numbers(Text text) {
  double quick = 0;
  parse_short_decimals({&text, 1}, '.', {&quick, 1});
  expect(std::isnan(quick) || quick == parse_number(text));
  if (const auto digits = parse_decimal(text, '.', 38, 4)) {
    std::string written;
    append_decimal(written, *digits, 4);
    expect(parse_decimal(written, '.', 38, 4) == digits);
  }
}

void check_escapes(Text text) {
  expect(is_utf8(repaired_utf8(text)));
  const std::string quoted = json_string(text);
  std::string plain;
  append_unescaped(plain, Text(quoted).substr(1, quoted.size() - 2));
  expect(plain == text);
  append_unescaped(plain, text);
}

void check_geohex(Text text) {
  const auto zone = geohex::parse_code(text);
  if (!zone) return;
  std::string code;
  geohex::append_code(code, geohex::code_number(*zone), zone->level);
  expect(code == text);
}

void check_event(Text text) {
  static const FieldReader reader{TimeParser(), TimeZone()};
  const Event event = reader.read_line(text);
  event_line(1, event);
}

constexpr void (*checks[])(Text) = {
    check_times,
    check_numbers,
    check_escapes,
    check_geohex,
    check_event,
    [](Text text) { parse_duration_s(text); },
    [](Text text) { parse_length_m(text); },
    [](Text text) { parse_speed_m_per_s(text); },
    [](Text text) { parse_size_bytes(text); },
    [](Text text) { parse_server_url(text); },
    [](Text text) { percent_decoded(text); },
    [](Text text) { expect(Condition(std::string(text)).column.size() < text.size()); },
    [](Text text) { NumberFormat(text).cell_of("44012.5", false); },
    [](Text text) { NumberFormat("yyyy-mm-dd h:mm").cell_of(std::string(text), true); },
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto check : checks) {
    try {
      check({reinterpret_cast<const char*>(data), size});
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
